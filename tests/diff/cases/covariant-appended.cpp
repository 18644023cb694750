// An override narrows its result to a second base, for which it needs a new slot.
// finds: slot-inserted
#include "case.h"

struct API Reader { virtual int read(); };
struct API Writer { virtual int write(); };
struct API File : Reader, Writer {};
struct API Source { virtual Writer *open(); };
struct API Disk : Source { OLD_OR_NEW(Writer, File) *open() override; virtual int free(); };
API Disk *make();

#if LIBRARY
int Reader::read() { return 1; }
int Writer::write() { return 2; }
Writer *Source::open() { return new Writer; }
OLD_OR_NEW(Writer, File) *Disk::open() { return new File; }
int Disk::free() { return 12345; }
Disk *make() { return new Disk; }
#elif CLIENT
int main() { CHECK(make()->free() == 12345); }
#endif
