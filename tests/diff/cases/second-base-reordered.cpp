// The virtual functions of a second base, a pure interface, swap places.
// finds: slots-reordered
#include "case.h"

struct API Reader { virtual int read(); };
struct VISIBLE Writer { IF_NEW(virtual int flush() = 0;) virtual int write() = 0; IF_OLD(virtual int flush() = 0;) };
struct API File : Reader, Writer { int write() override; int flush() override; };
API File *make();

#if LIBRARY
int Reader::read() { return 1; }
int File::write() { return 2; }
int File::flush() { return 3; }
File *make() { return new File; }
#elif CLIENT
int main() { CHECK(opaque<Writer>(make())->write() == 2); }
#endif
