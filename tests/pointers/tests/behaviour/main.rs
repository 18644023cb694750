//! What the containers do at run time. Nothing here needs more than Miri offers.

#[macro_use]
mod support;

mod casts;
mod fat_ptr;
mod faults;
mod forwarding;
mod method_names;
mod ownership;
mod pinning;
mod raw;
mod shared;
mod sizes;
