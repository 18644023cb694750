// Two virtual functions swap places.
// finds: slots-reordered
#include "case.h"

struct API Shape { IF_NEW(virtual int area();) virtual int sides(); IF_OLD(virtual int area();) };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 4; }
int Shape::area() { return 25; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
