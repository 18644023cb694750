// The functions of a pure interface with an exported implementor swap places.
// finds: slots-reordered
#include "case.h"

struct API Shape {
  virtual ~Shape();
  IF_NEW(virtual int area() = 0;) virtual int sides() = 0; IF_OLD(virtual int area() = 0;)
};
struct API Square : Shape { int sides() override; int area() override; };
API Shape *make();

#if LIBRARY
Shape::~Shape() {}
int Square::sides() { return 4; }
int Square::area() { return 25; }
Shape *make() { return new Square; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
