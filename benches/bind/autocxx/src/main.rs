//! Binds the classes that the tinyxml2 example binds, without deriving from one: less work than there.

use autocxx::prelude::*;

include_cpp! {
    #include "tinyxml2.h"
    safety!(unsafe_ffi)
    generate!("tinyxml2::XMLDocument")
    generate!("tinyxml2::XMLElement")
    generate!("tinyxml2::XMLText")
    generate!("tinyxml2::XMLVisitor")
    // autocxx misses the members that Debian's header hides, and writes C++ that does not compile.
    exclude_impls!()
    block_constructors!("tinyxml2::XMLAttribute")
    block_constructors!("tinyxml2::XMLComment")
    block_constructors!("tinyxml2::XMLDeclaration")
    block_constructors!("tinyxml2::XMLDocument")
    block_constructors!("tinyxml2::XMLElement")
    block_constructors!("tinyxml2::XMLNode")
    block_constructors!("tinyxml2::XMLPrinter")
    block_constructors!("tinyxml2::XMLText")
    block_constructors!("tinyxml2::XMLUnknown")
}

fn main() {
    println!("{}", std::any::type_name::<ffi::tinyxml2::XMLVisitor>());
}
