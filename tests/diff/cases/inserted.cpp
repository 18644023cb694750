// A virtual function is added ahead of the others.
// finds: slot-inserted
#include "case.h"

struct API Shape { IF_NEW(virtual int color();) virtual int sides(); };
API Shape *make();

#if LIBRARY
IF_NEW(int Shape::color() { return 7; })
int Shape::sides() { return 4; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
