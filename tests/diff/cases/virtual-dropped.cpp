// A function is no longer virtual.
// finds: virtual-dropped
#include "case.h"

struct API Shape { IF_OLD(virtual) int sides(); virtual int area(); };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 4; }
int Shape::area() { return 25; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
