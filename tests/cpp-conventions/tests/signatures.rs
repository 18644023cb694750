//! Every value arrives as it was sent, and every object is destroyed once.

use cpp_convention_tests::{CASES, Case, TALLY, Tally};

fn run(route: fn(&Case) -> Option<fn()>) {
    let calls: Vec<_> = CASES.iter().filter_map(|case| Some((case, route(case)?))).collect();
    assert!(!calls.is_empty());
    for (case, call) in calls {
        // A wrong call may crash, and the last line then names it.
        println!("{}", case.name);
        call();
        assert_eq!(TALLY.take(), Tally { right: case.values, ..Tally::default() }, "{}", case.name);
    }
}

#[test]
fn rust_calls_virtual_methods() {
    run(|case| Some(case.virtual_call));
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
    run(|case| Some(case.override_call));
}
