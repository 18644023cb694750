//! Walks a tinyxml2 document with a Rust `XMLVisitor` that overrides two of its eight overloads.

use std::cell::Cell;
use std::ffi::CStr;

use tinyxml2::{XMLAttribute, XMLDocument, XMLElement, XMLError, XMLText, XMLVisitor};
use vtabula::cpp::Own;

include!(concat!(env!("OUT_DIR"), "/tinyxml2.rs"));

/// What a document holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    /// All elements.
    pub elements: Cell<usize>,
    /// Those with an attribute.
    pub with_attributes: Cell<usize>,
    /// The length of all text.
    pub text_bytes: Cell<usize>,
}

#[vtabula::cpp]
impl tinyxml2::XMLVisitorImpl for Counts {
    fn visit_enter_xml_element(
        &self,
        _: &XMLElement,
        first_attribute: Option<&XMLAttribute>,
    ) -> bool {
        self.elements.update(|count| count + 1);
        self.with_attributes.update(|count| count + usize::from(first_attribute.is_some()));
        true
    }

    fn visit_xml_text(&self, text: &XMLText) -> bool {
        // SAFETY: a text node's value is a C string that lives as long as the node.
        let text = unsafe { CStr::from_ptr(text.value()) };
        self.text_bytes.update(|count| count + text.count_bytes());
        true
    }
}

/// Parses `xml` and visits every node.
///
/// # Errors
/// With the line at which it is malformed.
pub fn count(xml: &[u8]) -> Result<Counts, i32> {
    let document = Own::new(XMLDocument::new_default());
    // SAFETY: the document copies that many bytes.
    if unsafe { document.parse(xml.as_ptr().cast(), xml.len()) } != XMLError::XML_SUCCESS {
        return Err(document.error_line_num());
    }
    let visitor = XMLVisitor::subclass(XMLVisitor::new(), Counts::default());
    document.accept(&visitor);
    Ok(visitor.value().clone())
}

#[cfg(test)]
mod tests {
    #[test]
    fn overrides_count_and_inherited_overloads_continue_the_walk() {
        let xml = b"<?xml version='1.0'?><a x='1'><!-- no --><b>four</b><b y='2'>sixsix</b></a>";
        let counts = super::count(xml).unwrap();
        assert_eq!(counts.elements.get(), 3);
        assert_eq!(counts.with_attributes.get(), 2);
        assert_eq!(counts.text_bytes.get(), 10);
        assert_eq!(super::count(b"<a>\n\n<b x=></a>"), Err(3));
        assert_eq!(super::tinyxml2::self_test(), Ok(()));
    }
}
