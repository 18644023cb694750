use vtabula::cpp::Own;

use crate::naming::*;

#[test]
fn operators_of_a_plain_struct_are_rusts() {
    let (a, b) = (NamingVec { x: 1.0, y: 2.0 }, NamingVec { x: 8.0, y: 4.0 });
    let mut sum = -(a + b) - 2.0 * a;
    sum *= 2.0;
    assert!(sum / 2 == NamingVec { x: -11.0, y: -10.0 } && a != b);
    assert_eq!(Mode::kRead | Mode::kWrite, Mode(3));
}

#[test]
fn operators_of_a_class_take_references() {
    let (short, long) = (Own::new(Word::new(1)), Own::new(Word::new(2)));
    assert!(*short < *long && *long >= *short && *short != *long && *(&*short + &*short) == *long);
    assert_eq!((long[0].len(), long.op_deref(), long.op_mul()), (2, 2, 2));
}

#[test]
fn a_glob_import_leaves_the_prelude_alone() {
    fn steps(cursor: &NamingIterator) -> impl Iterator<Item = i32> {
        std::iter::once(cursor.next())
    }

    assert!(steps(Own::new(Cursor::new()).as_iterator()).eq([1]));
}
