// Overrides are declared in another order, which moves no slot.
#include "case.h"

struct API Shape { virtual int sides(); virtual int area(); };
struct API Square : Shape {
  IF_OLD(int sides() override;) int area() override; IF_NEW(int sides() override;)
};
API Square *make();

#if LIBRARY
int Shape::sides() { return 1; }
int Shape::area() { return 2; }
int Square::sides() { return 4; }
int Square::area() { return 25; }
Square *make() { return new Square; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4 && make()->area() == 25); }
#endif
