// A class gains a second base, which the library uses on a caller's subclass.
// finds: table-added
#include "case.h"

struct API Reader { virtual int read(); };
struct API Writer { virtual int write(); };
struct API File : IF_OLD(Reader) IF_NEW(Reader, Writer) { virtual int size(); };
API int use(File *file);

#if LIBRARY
int Reader::read() { return 1; }
int Writer::write() { return 2; }
int File::size() { return 3; }
int use(File *file) { return OLD_OR_NEW(2, file->write()); }
#elif CLIENT
struct Mine : File { long long data = 1; };
int main() { CHECK(use(new Mine) == 2); }
#endif
