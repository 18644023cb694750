//! A vtable's address does not identify a type, so vtables cannot be compared.

use std::fmt::Debug;
use vtabula::Vtable;

fn main() {
    let _ = Vtable::<dyn Debug>::of(&1_u8) == Vtable::<dyn Debug>::of(&1_i8);
}
