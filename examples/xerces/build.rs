//! Binds Xerces-C's SAX2 interface from its installed headers.

fn main() -> Result<(), vtabula_bind::Error> {
    vtabula_bind::Builder::new("xerces")
        .header("xercesc/framework/MemBufInputSource.hpp")
        .header("xercesc/sax2/Attributes.hpp")
        .header("xercesc/sax2/DefaultHandler.hpp")
        .header("xercesc/sax2/XMLReaderFactory.hpp")
        .class("xercesc::Attributes")
        .class("xercesc::DefaultHandler")
        .class("xercesc::MemBufInputSource")
        .class("xercesc::XMLPlatformUtils")
        .class("xercesc::XMLReaderFactory")
        .exception("xercesc::SAXParseException")
        .annotate("xercesc::Attributes::getLength", |it| it.safe())
        .annotate("xercesc::DefaultHandler", |it| it.single_thread())
        .annotate("xercesc::MemBufInputSource::MemBufInputSource", |it| it.throws())
        .annotate("xercesc::SAX2XMLReader::parse", |it| it.throws())
        .annotate("xercesc::SAXParseException::getLineNumber", |it| it.safe())
        .annotate("xercesc::XMLReaderFactory::createXMLReader", |it| it.throws().owned("return"))
        .build()?;
    println!("cargo::rustc-link-lib=xerces-c");
    Ok(())
}
