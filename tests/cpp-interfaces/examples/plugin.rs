//! A shared library for `host.cpp`.

use cpp_interface_tests::host::{Filter, Plugin};
use cpp_interface_tests::{DROPS, Gain};
use vtabula::cpp::Own;

#[unsafe(no_mangle)]
extern "C" fn create_filter() -> Own<Filter> {
    Plugin::subclass(Gain(2.0)).upcast()
}

#[unsafe(no_mangle)]
extern "C" fn drops() -> usize {
    DROPS.load(std::sync::atomic::Ordering::Relaxed)
}
