//! No symbol exhausts the stack, the memory or the time.
#![no_main]

use vtabula_scan::demangle::demangle;
use vtabula_scan::names::split_method;

libfuzzer_sys::fuzz_target!(|symbol: &str| {
    if let Some(name) = demangle(symbol) {
        split_method(&name);
    }
});
