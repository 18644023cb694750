//! Parses XML with Xerces-C and a Rust `DefaultHandler`, a class with six bases.

use std::cell::Cell;
use std::sync::Once;

use vtabula::cpp::{Exception, Own};
use xerces::{
    Attributes, DefaultHandler, MemBufInputSource, SAXParseException, XMLPlatformUtils,
    XMLReaderFactory,
};

include!(concat!(env!("OUT_DIR"), "/xerces.rs"));

/// What a document holds.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Counts {
    pub elements: Cell<usize>,
    pub attributes: Cell<usize>,
    pub characters: Cell<usize>,
    pub comments: Cell<usize>,
}

// `fatalError` is inherited, and throws the `SAXParseException` that it is given.
#[vtabula::cpp]
impl xerces::DefaultHandlerImpl for Counts {
    unsafe fn start_element(&self, _: *const u16, _: *const u16, _: *const u16, all: &Attributes) {
        self.elements.update(|count| count + 1);
        self.attributes.update(|count| count + all.get_length());
    }

    unsafe fn characters(&self, _: *const u16, length: usize) {
        self.characters.update(|count| count + length);
    }

    unsafe fn comment(&self, _: *const u16, _: usize) {
        self.comments.update(|count| count + 1);
    }
}

/// Why a document was refused.
#[derive(Debug)]
pub struct Malformed {
    /// Where, if Xerces says.
    pub line: Option<u64>,
    /// Xerces' message, or the type of its exception.
    pub message: String,
}

impl From<Exception> for Malformed {
    fn from(mut exception: Exception) -> Self {
        let Some(error) = exception.downcast::<SAXParseException>() else {
            return Self { line: None, message: exception.type_name().to_owned() };
        };
        // SAFETY: the message is terminated UTF-16, and lives as long as the exception.
        let units: Vec<u16> = unsafe {
            let start = error.get_message();
            (0..).map(|index| *start.add(index)).take_while(|&unit| unit != 0).collect()
        };
        Self { line: Some(error.get_line_number()), message: String::from_utf16_lossy(&units) }
    }
}

/// Starts Xerces, once for the life of the process.
pub fn initialize() {
    static START: Once = Once::new();
    // SAFETY: no other thread uses Xerces before this returns.
    START.call_once(|| unsafe { XMLPlatformUtils::initialize_default() });
}

/// Parses `xml`.
///
/// # Errors
/// If it is malformed.
pub fn count(xml: &[u8]) -> Result<Counts, Malformed> {
    initialize();
    // SAFETY: Xerces is initialized. The handler and `xml` outlive the reader and the source.
    unsafe {
        let handler = DefaultHandler::subclass(DefaultHandler::new(), Counts::default());
        let reader = XMLReaderFactory::create_xml_reader_default()?.expect("it throws on failure");
        reader.set_content_handler(handler.base_ptr());
        reader.set_lexical_handler(handler.base_ptr());
        reader.set_error_handler(handler.base_ptr());
        let name = c"document".as_ptr();
        let source = Own::try_new(MemBufInputSource::new_xml_byte_ptr_xml_size_char_ptr_default(
            xml.as_ptr(),
            xml.len(),
            name,
        ))?;
        reader.parse_input_source(vtabula::cpp::upcast(&*source))?;
        Ok(handler.value().clone())
    }
}

#[cfg(test)]
mod tests {
    use super::count;

    #[test]
    fn a_large_document_reaches_two_bases_of_the_handler() {
        let items = "<item id='1' kind='x'>seven é<!-- note --></item>".repeat(200_000);
        let counts = count(format!("<all>{items}</all>").as_bytes()).unwrap();
        assert_eq!(counts.elements.get(), 200_001);
        assert_eq!(counts.attributes.get(), 400_000);
        assert_eq!(counts.characters.get(), 1_400_000);
        assert_eq!(counts.comments.get(), 200_000);
        assert_eq!(super::xerces::self_test(), Ok(()));
    }

    #[test]
    fn malformed_xml_is_an_error_with_its_line() {
        let error = count(b"<a>\n<b>\n</c>\n</a>").unwrap_err();
        assert_eq!(error.line, Some(3));
        assert_eq!(error.message, "expected end of tag 'b'");
    }
}
