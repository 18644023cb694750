// The last virtual function is removed.
// finds: slot-removed
#include "case.h"

struct API Shape { virtual int sides(); IF_OLD(virtual int area();) };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 4; }
IF_OLD(int Shape::area() { return 12345; })
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->area() == 12345); }
#endif
