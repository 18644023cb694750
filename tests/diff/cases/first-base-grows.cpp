// The first base gains a field, which moves the second.
// finds: base-moved
#include "case.h"

struct API Reader { virtual int read(); IF_NEW(long long position = 0;) };
struct API Writer { virtual int write(); };
struct API File : Reader, Writer { virtual int size(); };
API File *make();

#if LIBRARY
int Reader::read() { return 1; }
int Writer::write() { return 2; }
int File::size() { return 3; }
File *make() { return new File; }
#elif CLIENT
int main() { CHECK(opaque<Writer>(make())->write() == 2); }
#endif
