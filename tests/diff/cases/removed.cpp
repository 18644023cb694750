// The first virtual function is removed.
// finds: slot-removed
#include "case.h"

struct API Shape { IF_OLD(virtual int color();) virtual int sides(); virtual int area(); };
API Shape *make();

#if LIBRARY
IF_OLD(int Shape::color() { return 7; })
int Shape::sides() { return 4; }
int Shape::area() { return 25; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
