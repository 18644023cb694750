// A class overrides a function that it used to inherit.
#include "case.h"

struct API Shape { virtual int sides(); virtual int area(); };
struct API Square : Shape { IF_NEW(int sides() override;) int area() override; int count = 4; };
API Square *make();

#if LIBRARY
int Shape::sides() { return 4; }
int Shape::area() { return 0; }
IF_NEW(int Square::sides() { return count; })
int Square::area() { return 25; }
Square *make() { return new Square; }
#elif CLIENT
struct Mine : Square {};
int main() { CHECK(make()->sides() == 4 && opaque(new Mine)->sides() == 4); }
#endif
