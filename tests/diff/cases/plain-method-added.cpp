// A method that is not virtual is added between two that are.
#include "case.h"

struct API Shape { virtual int sides(); IF_NEW(int corners();) virtual int area(); };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 4; }
IF_NEW(int Shape::corners() { return 3; })
int Shape::area() { return 20; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4 && make()->area() == 20); }
#endif
