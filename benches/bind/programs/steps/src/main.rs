//! Runs one loop, in C++ or in Rust, and prints its result: `steps CASE LANGUAGE COUNT`.

use std::hint::black_box;

use steps::*;
use vtabula::cpp::Own;

include!(concat!(env!("OUT_DIR"), "/steps.rs"));

/// Defines a loop that hashes the `weight` of each `item` in a field of the data.
macro_rules! measured_loop {
    ($name:ident, $field:ident, |$item:pat_param| $weight:expr) => {
        #[unsafe(no_mangle)]
        #[inline(never)]
        fn $name(data: &Data) -> u32 {
            let mut hash = 0u32;
            // SAFETY: nothing changes the data.
            unsafe {
                for $item in (*data.$field()).iter() {
                    hash = hash.wrapping_mul(33) ^ $weight;
                }
            }
            hash
        }
    };
}

measured_loop!(measured_rust_numbers, numbers, |number| number);
measured_loop!(measured_rust_items, items, |item| *item.weight());
measured_loop!(measured_rust_list, list, |item| *item.weight());
measured_loop!(measured_rust_map, map, |(_, value)| *value);

#[unsafe(no_mangle)]
#[inline(never)]
fn measured_rust_calls(step: &FunctionFnUint, count: u32) -> u32 {
    // SAFETY: the function is not empty.
    (0..count).fold(0, |hash, _| unsafe { step.call(hash) })
}

fn main() {
    let [_, case, language, count] = &Vec::from_iter(std::env::args())[..] else {
        panic!("give a case, a language and a count");
    };
    let (count, factor) = (count.parse().expect("a count"), black_box(33));
    let in_rust =
        FunctionFnUint::from_fn(move |hash: u32| hash.wrapping_mul(factor).wrapping_add(1));
    // SAFETY: these only read their arguments.
    let hash = unsafe {
        let (data, in_cpp) = (Own::new(Data::new(count)), step_in_cpp(factor));
        match (case.as_str(), language.as_str()) {
            ("closure" | "call", "cpp") => measured_cpp_calls(&in_cpp, count),
            ("closure", "rust") => measured_cpp_calls(&Own::new(in_rust), count),
            ("call", "rust") => measured_rust_calls(&in_cpp, count),
            ("numbers", "cpp") => measured_cpp_numbers(&data),
            ("numbers", "rust") => measured_rust_numbers(&data),
            ("items", "cpp") => measured_cpp_items(&data),
            ("items", "rust") => measured_rust_items(&data),
            ("list", "cpp") => measured_cpp_list(&data),
            ("list", "rust") => measured_rust_list(&data),
            ("map", "cpp") => measured_cpp_map(&data),
            ("map", "rust") => measured_rust_map(&data),
            _ => panic!("there is no such loop"),
        }
    };
    println!("{hash}");
}
