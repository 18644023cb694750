use std::ffi::CStr;

use vtabula::cpp::Own;

use crate::awkward::*;

#[test]
fn rare_signatures_leave_the_others_usable() {
    struct Doubler;
    #[vtabula::cpp]
    impl SignaturesImpl for Doubler {
        unsafe fn pair(&self, both: PairIntDouble) -> PairIntDouble {
            PairIntDouble { first: 2 * both.first, second: 2.0 * both.second }
        }

        unsafe fn derived(&self, _: *mut Status) -> i32 {
            9
        }
    }
    unsafe {
        let object = Signatures::subclass(Signatures::new(), Doubler);
        assert_eq!(
            (object.run_pair(), object.derived(&mut Status { size: 0 }), object.deduced()),
            (7.0, 9, 5)
        );
        assert_eq!((*object.boxed().get()).y, 2);
        assert_eq!(Own::new(Holder::new()).same(Error { code: 6 }).code, 6);
        assert_eq!((moved(1), drop(), self_test_2()), (2, 3, 4));
    }
    assert_eq!(self_test(), Ok(()));
}

#[test]
fn one_class_operator_is_paired_with_the_global_other() {
    unsafe {
        _ = (Own::new(OnlyDelete::new()), Own::new(OnlyNew::new()));
        assert_eq!((*OnlyDelete::freed(), *OnlyNew::made()), (1, 1));
        // A sanitizer sees it if either is freed by the wrong function.
        _ = (Own::new(StackOnly::new()), Own::new(Guarded::new()));
    }
}

#[test]
fn constants_statics_and_bit_fields_are_reached() {
    assert_eq!((Parent::kLimit, Parent::k_ratio()), (-3, 1.5));
    unsafe {
        assert_eq!(CStr::from_ptr(Parent::k_label()), c"label");
        assert_eq!((*Parent::k_table(), *Parent::instances()), ([4, 5], 7));
        let child = Own::new(Child::new_int_default(4));
        child.set_flags(-2);
        assert_eq!((child.flags(), child.hidden(), *child.whole()), (-2, 2, 8));
    }
}

#[test]
fn protected_types_serve_a_subclass() {
    struct Quiet;
    #[vtabula::cpp]
    impl ParentImpl for Quiet {
        unsafe fn mode(&self, _: &ParentSecret) -> ParentMode {
            ParentMode::kQuiet
        }
    }
    unsafe {
        let parent = Parent::subclass(Parent::new_mode(ParentMode::kLoud), Quiet);
        assert_eq!((*parent.whole(), parent.reveal(ParentSecret { value: 3 })), (101, 3));
    }
}

#[test]
fn a_noexcept_override_does_not_throw() {
    let calm = Own::new(unsafe { Calm::new() });
    let results: (i32, Result<i32, _>) = unsafe { (calm.run(), calm.as_risky().run()) };
    assert_eq!((results.0, results.1.unwrap()), (2, 2));
}

#[test]
fn a_class_whose_convention_is_not_evident_is_never_passed() {
    let module = include_str!(concat!(env!("OUT_DIR"), "/awkward.rs"));
    assert!(module.contains("`awkward::Constrained<false>` do not show how it is passed"));
}
