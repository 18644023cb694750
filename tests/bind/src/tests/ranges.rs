use std::ffi::CStr;

use vtabula::cpp::Own;

use crate::ranges::*;

#[test]
fn loops_nest_over_members_named_begin() {
    let plan = Own::new(LongPlan::new());
    let mut costs = Vec::new();
    for stage in &*plan {
        for step in stage {
            costs.push(step.cost());
        }
    }
    assert_eq!(costs, [1, 2, 3]);
}

#[test]
fn free_functions_and_a_sentinel_give_temporaries() {
    let count = |from| -> Vec<_> {
        let countdown = Countdown { from };
        unsafe { countdown.iter() }.map(|text| text.to_string_lossy()).collect()
    };
    assert_eq!(count(2), ["2", "1"]);
    assert!(count(0).is_empty());
}

#[test]
fn standard_containers_are_walked_without_being_named() {
    unsafe {
        assert!((*primes()).iter().eq([2, 3, 5]));
        assert!(corners().iter().eq([0.5, 1.5]));
        assert!(bits().iter().eq([true, false, true]));
        assert!(words().iter().map(|word| CStr::from_ptr(word)).eq([c"x", c"yz"]));
    }
}
