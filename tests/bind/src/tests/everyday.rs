use std::ffi::CStr;

use vtabula::cpp::{Own, UniquePtr};

use crate::everyday::*;

#[test]
fn instances_of_templates_are_called() {
    let (seven, zero) =
        unsafe { (Own::new(Node::new_double(7.5)), Own::new(Node::new_double(0.0))) };
    assert_eq!((seven.as_int(), zero.as_int_int(&4)), (7, 4));
    assert_eq!(seven.as_string().unwrap().to_string_lossy(), "7");
    assert!(zero.as_string().is_err());
    unsafe {
        assert_eq!(seven.op_index_char_ptr_const(&c"four".as_ptr()).as_int(), 4);
        assert_eq!((Node::of_3().as_int(), largest_short(), twice_long(21)), (3, i16::MAX, 42));
        let joined =
            joined_char_char_ptr_string(b'a' as _, c"b".as_ptr(), StdString::from_bytes("c"));
        assert_eq!((joined.to_string_lossy().as_str(), scaled_int_default(2)), ("abc", 6));
        assert_eq!(adder(2).op_call(3), 5);
    }
    assert_eq!(triple(5), 15);
}

#[test]
fn a_conversion_to_a_template_instance_is_called() {
    unsafe {
        let seven = Own::new(Node::new_double(7.0));
        assert_eq!(seven.to_string().to_string_lossy(), "7");
        assert_eq!(seven.to_function_fn_int().op_call(6), 42);
    }
}

#[test]
fn macros_and_variables_are_reached() {
    const KNOWN: (u64, i32, f32, bool) = (LIMIT, NEGATIVE, RATIO, kOn);
    assert_eq!(KNOWN, (1 << 63, -4, 0.1, true));
    assert_eq!((kMode, kUnnamed), (Mode::kFast, 9));
    let (text, count, name) = (greeting(), tickets(), k_name());
    unsafe {
        assert_eq!(CStr::from_ptr(text), c"hello");
        assert_eq!((next_ticket(), next_ticket(), *count), (1, 2, 2));
        assert_eq!((*name).to_string_lossy(), "name");
    }
}

#[test]
fn fields_and_objects_are_assigned() {
    unsafe {
        let (options, other) = (Own::new(Options::new()), Own::new(Options::new()));
        let op = Own::new(StdSharedPtrOp::from_own(Own::new(Op::new())));
        options.set_op(&*op);
        options.set_name(StdString::from_bytes_in_place(b"abc"));
        options.set_sole(UniquePtr(Some(Own::new(Op::new()))));
        assert_eq!((options.describe(), op.use_count()), (136, 2));
        (*options.name()).op_assign(&StdString::from_bytes("a"));
        (*options.inner()).op_assign(&*other.inner());
        other.op_assign_move(&options);
        assert_eq!((other.describe(), op.use_count()), (116, 2));
    }
}
