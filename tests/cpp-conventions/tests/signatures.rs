//! Every value arrives as it was sent, and every object is destroyed once.

use cpp_convention_tests::{CASES, Case, TALLY, Tally};

fn run(route: fn(&Case) -> fn()) {
    assert!(!CASES.is_empty());
    for case in CASES {
        // A wrong call may crash, and the last line then names it.
        println!("{}", case.name);
        route(case)();
        assert_eq!(TALLY.take(), Tally { right: case.values, ..Tally::default() }, "{}", case.name);
    }
}

#[test]
fn rust_calls_virtual_methods() {
    run(|case| case.virtual_call);
}

#[test]
fn rust_calls_free_functions() {
    run(|case| case.free_call);
}

#[test]
fn rust_calls_shims() {
    run(|case| case.shim_call);
}

#[test]
fn cpp_calls_overrides() {
    run(|case| case.override_call);
}
