use vtabula::cpp::Own;

use crate::hidden::{self, *};

struct Sketch;

#[vtabula::cpp]
impl CanvasImpl for Sketch {
    unsafe fn color(&self) -> Color {
        Color { rgb: 1 }
    }

    unsafe fn convert(&self, node: CanvasNode) -> Node {
        Node { global: node.nested.into() }
    }

    unsafe fn stroke(&self, brush: Brush, pen: Pen, shade: Shade) -> i32 {
        brush.width + pen.tip + shade.0 as i32
    }

    unsafe fn redeem(&self, token: CanvasSecret, mood: CanvasMood) -> i32 {
        token.value + mood.0 as i32
    }
}

#[test]
fn an_abstract_class_is_built_whatever_hides_its_types() {
    unsafe {
        let canvas = Canvas::subclass(Canvas::new(), Sketch);
        assert_eq!(canvas.draw(), 1 + 10 + 302 + 1006);
        assert_eq!(canvas.finish(CppResult { code: 1 }).code, 2);
        drop(canvas);
        assert_eq!(take_destroyed(), 1);
        assert_eq!(Own::new(Stats::new()).size(), 3);
        assert_eq!(Own::new(Local::new()).op_rem(4), 3);
    }
}

struct Chore;

#[vtabula::cpp]
impl TaskImpl for Chore {
    unsafe fn run(&self) -> i32 {
        9
    }
}

#[test]
fn an_empty_base_with_a_defaulted_destructor_is_laid_out() {
    unsafe {
        assert_eq!(Task::subclass(Task::new(), Chore).run(), 9);
        assert_eq!(Own::new(Entry::new()).sum(), 1);
    }
}

#[test]
fn reserved_names_and_friends_are_bound_without_hiding_a_bases_methods() {
    unsafe {
        let (empty, three) = (Own::new(Array::new()), Own::new(Array::new_int(3)));
        assert_eq!((three._get(), *three._size(), three.get()), (3, 3, 1));
        assert!(three.op_eq(&three) && !three.op_eq(&empty));
        assert!(three.op_lt(0) && empty.op_lt_array(&three));
        assert_eq!((Array::op_add(2, &three), ArrayKind::kFixed.0), (5, 4));
        assert!(hidden::op_ne(Cursor { at: 1 }, Cursor { at: 2 }));
    }
}

struct Callee;

#[vtabula::cpp]
impl CallImpl for Callee {
    unsafe fn this(&self) -> i32 {
        8
    }
}

#[test]
fn a_virtual_function_may_be_called_this() {
    assert_eq!(unsafe { Call::subclass(Call::new(), Callee).run() }, 8);
}

#[test]
fn enumerators_keep_all_128_bits() {
    assert_eq!((Mask::HIGH.0, Mask::ALL.0), (1 << 64, u128::MAX));
    assert_eq!(WideDepth::kDeep.0, -(3 << 70));
    assert_eq!(unsafe { Wide::depth() }, WideDepth::kDeep);
}
