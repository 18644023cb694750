// Two virtual bases swap places.
// finds: base-moved
#include "case.h"

struct API Reader { virtual int read(); int in = 1; };
struct API Writer { virtual int write(); int out = 2; };
struct API File : virtual OLD_OR_NEW(Reader, Writer), virtual OLD_OR_NEW(Writer, Reader) {
  virtual int size();
};
API File *make();

#if LIBRARY
int Reader::read() { return in; }
int Writer::write() { return out; }
int File::size() { return 3; }
File *make() { return new File; }
#elif CLIENT
int main() { CHECK(opaque<Writer>(make())->write() == 2); }
#endif
