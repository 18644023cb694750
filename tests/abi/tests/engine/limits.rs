//! Hierarchies at and past the stated limits. Without its guard, each of these would exhaust time,
//! memory or the stack.

use abi_tests::shapes::{chain, diamonds};
use vtabula_abi::limits::MAX_DEPTH;
use vtabula_abi::{Base, Class, ClassId, ErrorKind, Field, Primitive, Target, Type, lay_out};

const TARGETS: [Target; 2] = [Target::X86_64_LINUX, Target::X86_64_MSVC];

#[track_caller]
fn assert_too_large(classes: &[Class], target: Target, message: &str) {
    let error = lay_out(classes, target).map(drop).unwrap_err();
    assert_eq!((error.kind, error.to_string().as_str()), (ErrorKind::TooLarge, message));
}

fn holding(name: &str, types: impl IntoIterator<Item = Type>) -> Class {
    Class { fields: types.into_iter().map(|ty| Field::new("m", ty)).collect(), ..Class::new(name) }
}

fn array(element: impl Into<Type>, length: u64) -> Type {
    Type::Array(Box::new(element.into()), length)
}

#[test]
fn stacked_diamonds() {
    for target in TARGETS {
        let layouts = lay_out(&diamonds(12, Base::new), target).unwrap();
        assert_eq!(layouts.last().unwrap().vtables.len(), 1 << 12);
        let message = "`C39` has 32765 subobjects; the limit is 16384";
        assert_too_large(&diamonds(100, Base::new), target, message);
        let message = lay_out(&diamonds(100, Base::new_virtual), target).map(drop).unwrap_err();
        assert!(message.to_string().ends_with("table entries; the limit is 131072"), "{message}");
    }
}

#[test]
fn long_chains() {
    for target in TARGETS {
        assert!(lay_out(&chain(MAX_DEPTH + 1), target).is_ok());
        assert_too_large(
            &chain(20_000),
            target,
            "`C257` has 257 levels of bases; the limit is 256",
        );
    }
}

#[test]
fn members_nest_to_any_depth() {
    let count = 20_000;
    let mut classes: Vec<Class> =
        (1..count).map(|next| holding("C", [ClassId(next).into()])).collect();
    classes.push(holding("Last", [Primitive::Int.into()]));
    for target in TARGETS {
        assert_eq!(lay_out(&classes, target).unwrap()[0].size, 4);
    }
    classes[count - 1] = holding("Last", [ClassId(0).into()]);
    let error = lay_out(&classes, TARGETS[0]).unwrap_err();
    assert!(error.kind == ErrorKind::Cycle && error.to_string().len() < 200, "{error}");
}

#[test]
fn huge_objects() {
    let classes =
        [holding("Big", [array(Primitive::Char, 1 << 31), array(Primitive::Char, 1 << 31)])];
    assert_eq!(lay_out(&classes, Target::X86_64_MSVC).unwrap()[0].size, 1 << 32);
    assert_too_large(&classes, Target::I686_LINUX, "`Big` is larger than 4294967295 bytes");
    let classes = [holding("Big", [array(array(Primitive::Int, u64::MAX), u64::MAX)])];
    assert_too_large(&classes, TARGETS[0], "`Big` is larger than 1099511627776 bytes");
}

#[test]
fn many_empty_members() {
    let empty = ClassId(0);
    let many = Class { bases: vec![Base::new(empty)], ..holding("Many", [array(empty, 1 << 32)]) };
    let mut classes = vec![Class::new("Empty"), many];
    assert_eq!(lay_out(&classes, TARGETS[0]).unwrap()[1].size, (1 << 32) + 1);

    for inner in (1..100).map(|id| Type::Class(ClassId(if id == 1 { 0 } else { id }))) {
        classes.push(Class { is_union: true, ..holding("Either", [inner.clone(), inner]) });
    }
    let last = ClassId(classes.len() - 1);
    classes.push(Class { bases: vec![Base::new(empty)], ..holding("Outer", [last.into()]) });
    assert_eq!(lay_out(&classes, TARGETS[0]).unwrap().last().unwrap().field_bit_offsets, [8]);

    classes[2] = Class { align: Some(1 << 28), ..Class::new("Wide") };
    classes[1].bases = vec![Base::new(ClassId(2))];
    assert_too_large(
        &classes[..3],
        TARGETS[0],
        "`Many` has over 1048576 empty members to keep apart",
    );
}
