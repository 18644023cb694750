// The second base is removed.
// finds: base-removed
#include "case.h"

struct API Reader { virtual int read(); };
struct API Writer { virtual int write(); };
struct API File : IF_OLD(Reader, Writer) IF_NEW(Reader) { virtual int size(); long long length = 3; };
API File *make();

#if LIBRARY
int Reader::read() { return 1; }
int Writer::write() { return 2; }
int File::size() { return length; }
File *make() { return new File; }
#elif CLIENT
int main() { CHECK(opaque<Writer>(make())->write() == 2); }
#endif
