// A class without new virtual functions comes between a class and its base.
#include "case.h"

struct API Shape { virtual int sides(); };
IF_NEW(struct API Polygon : Shape { int sides() override; };)
struct API Square : OLD_OR_NEW(Shape, Polygon) { int sides() override; virtual int area(); };
API Square *make();

#if LIBRARY
int Shape::sides() { return 1; }
IF_NEW(int Polygon::sides() { return 3; })
int Square::sides() { return 4; }
int Square::area() { return 25; }
Square *make() { return new Square; }
#elif CLIENT
int main() { CHECK(opaque<Shape>(make())->sides() == 4 && make()->area() == 25); }
#endif
