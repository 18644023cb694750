// A virtual function gets its result another way.
#include "case.h"

struct API Shape { virtual int sides(); virtual int area(); int width = 5; };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 4; }
int Shape::area() { return OLD_OR_NEW(20, width * sides()); }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->area() == 20); }
#endif
