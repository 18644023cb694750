// A function becomes virtual.
// finds: slot-inserted
#include "case.h"

struct API Shape { IF_NEW(virtual) int sides(); virtual int area(); };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 4; }
int Shape::area() { return 25; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->area() == 25); }
#endif
