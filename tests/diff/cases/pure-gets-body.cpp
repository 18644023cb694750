// A pure function gets a body.
#include "case.h"

struct API Shape { virtual int sides(); virtual int area() IF_OLD(= 0); };
API int measure(Shape *shape);

#if LIBRARY
int Shape::sides() { return 4; }
IF_NEW(int Shape::area() { return 0; })
int measure(Shape *shape) { return shape->area(); }
#elif CLIENT
struct Mine : Shape { int area() override { return 7; } };
int main() { CHECK(measure(new Mine) == 7); }
#endif
