// A virtual function gets another name, so that a caller's subclass no longer links.
// finds: slot-replaced
#include "case.h"

struct API Shape { virtual int OLD_OR_NEW(sides, edges)(); };

#if LIBRARY
int Shape::OLD_OR_NEW(sides, edges)() { return 4; }
#elif CLIENT
struct Mine : Shape {};
int main() { CHECK(opaque(new Mine)->sides() == 4); }
#endif
