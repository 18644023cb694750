// The tinyxml2, Xerces and streambuf examples in C++. Each returns the sum of its counts.
#include <tinyxml2.h>

#include <cstring>
#include <memory>
#include <ostream>
#include <string>
#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/sax2/Attributes.hpp>
#include <xercesc/sax2/DefaultHandler.hpp>
#include <xercesc/sax2/XMLReaderFactory.hpp>

namespace {

struct Visitor : tinyxml2::XMLVisitor {
  size_t elements = 0, with_attributes = 0, text_bytes = 0;
  bool VisitEnter(const tinyxml2::XMLElement&, const tinyxml2::XMLAttribute* first) override {
    ++elements, with_attributes += first != nullptr;
    return true;
  }
  bool Visit(const tinyxml2::XMLText& text) override {
    text_bytes += std::strlen(text.Value());
    return true;
  }
};

struct Handler : xercesc::DefaultHandler {
  size_t elements = 0, attributes = 0, length = 0, comments = 0;
  void startElement(const XMLCh*, const XMLCh*, const XMLCh*, const xercesc::Attributes& all) override {
    ++elements, attributes += all.getLength();
  }
  void characters(const XMLCh*, XMLSize_t count) override { length += count; }
  void comment(const XMLCh*, XMLSize_t) override { ++comments; }
};

struct Sink : std::streambuf {
  std::string text;
  std::streamsize xsputn(const char* start, std::streamsize count) override {
    return text.append(start, count), count;
  }
  int overflow(int character) override {
    return character < 0 ? 0 : (text.push_back(char(character)), character);
  }
};

}  // namespace

extern "C" size_t tinyxml2_twin(const char* xml, size_t size) {
  tinyxml2::XMLDocument document;
  if (document.Parse(xml, size) != tinyxml2::XML_SUCCESS) return 0;
  Visitor visitor;
  document.Accept(&visitor);
  return visitor.elements + visitor.with_attributes + visitor.text_bytes;
}

extern "C" size_t xerces_twin(const XMLByte* xml, size_t size) {
  Handler handler;
  std::unique_ptr<xercesc::SAX2XMLReader> reader(xercesc::XMLReaderFactory::createXMLReader());
  reader->setContentHandler(&handler);
  reader->setLexicalHandler(&handler);
  reader->setErrorHandler(&handler);
  reader->parse(xercesc::MemBufInputSource(xml, size, "document"));
  return handler.elements + handler.attributes + handler.length + handler.comments;
}

extern "C" size_t streambuf_twin(int rows) {
  Sink sink;
  sink.text.reserve(20 * rows);
  std::ostream stream(&sink);
  for (int row = 0; row < rows; ++row) ((stream << row).write(" : ", 3) << row / 4.0).put('\n');
  return stream.flush().good() ? sink.text.size() : 0;
}
