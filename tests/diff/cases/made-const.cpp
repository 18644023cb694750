// A virtual function becomes `const`, so that a caller's subclass no longer links.
// finds: signature-changed
#include "case.h"

struct API Shape { virtual int sides() IF_NEW(const); };

#if LIBRARY
int Shape::sides() IF_NEW(const) { return 4; }
#elif CLIENT
struct Mine : Shape {};
int main() { CHECK(opaque(new Mine)->sides() == 4); }
#endif
