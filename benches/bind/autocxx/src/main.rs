//! Binds the classes that the tinyxml2 example binds, without deriving from one: less work than there.

use autocxx::prelude::*;

include_cpp! {
    #include "tinyxml2.h"
    safety!(unsafe_ffi)
    generate!("tinyxml2::XMLDocument")
    generate!("tinyxml2::XMLElement")
    generate!("tinyxml2::XMLText")
    generate!("tinyxml2::XMLVisitor")
}

fn main() {
    assert!(!ffi::tinyxml2::XMLVisitor::new().within_unique_ptr().is_null());
}
