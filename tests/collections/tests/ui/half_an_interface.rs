//! The two halves of an expansion are sound only together, so safe code cannot ask for one.
#![forbid(unsafe_code)]

use vtabula::__private::interface_methods;

trait Base {}

#[derive(interface_methods)]
#[interface_input(() trait Base {})]
struct WithoutPromise;

fn main() {}
