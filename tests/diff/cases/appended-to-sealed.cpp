// A slot is appended to a class whose constructors are private.
// alarms: msvc, plain, stripped
#include "case.h"

class API Shape {
  Shape();
  Shape(const Shape &);
public:
  static Shape *make();
  virtual int sides();
  IF_NEW(virtual int area();)
};

#if LIBRARY
Shape::Shape() {}
int Shape::sides() { return 4; }
IF_NEW(int Shape::area() { return 25; })
Shape *Shape::make() { return new Shape; }
#elif CLIENT
int main() { CHECK(Shape::make()->sides() == 4); }
#endif
