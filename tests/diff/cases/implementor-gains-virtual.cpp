// The private implementor of an interface gets a virtual function of its own.
#include "case.h"

struct VISIBLE Shape { virtual int sides() = 0; virtual int area() = 0; };
extern "C" API Shape *make();

#if LIBRARY
namespace {
struct Square : Shape {
  IF_NEW(virtual int side() { return 5; })
  int sides() override { return 4; }
  int area() override { return 25; }
};
}
Shape *make() { return new Square; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4 && make()->area() == 25); }
#endif
