//! Reads one attribute with tinyxml2.

use tinyxml2::{XMLDocument, XMLError};
use vtabula::cpp::Own;

include!(concat!(env!("OUT_DIR"), "/tinyxml2.rs"));

fn age(xml: &str) -> Option<i32> {
    // SAFETY: the document copies the text, and outlives the use of its root.
    unsafe {
        let document = Own::new(XMLDocument::new_default());
        if document.parse(xml.as_ptr().cast(), xml.len()) != XMLError::XML_SUCCESS {
            return None;
        }
        let root = document.root_element().as_ref()?;
        Some(root.int_attribute(c"age".as_ptr(), 0))
    }
}

fn main() {
    println!("{:?}", age("<dog age='3'/>"));
}

#[test]
fn an_attribute_is_read_unless_the_text_is_malformed() {
    assert_eq!((age("<dog age='3'/>"), age("<dog age=>")), (Some(3), None));
}
