// Classes in an anonymous namespace change their virtual functions.
#include "case.h"

struct API Shape { virtual int sides(); };
API Shape *make();

#if LIBRARY
namespace {
struct Counter {
  IF_NEW(virtual int b() { return 3; }) virtual int a() { return 1; }
  IF_OLD(virtual int b() { return 3; })
};
}
int Shape::sides() { return opaque(new Counter)->a() + opaque(new Counter)->b(); }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
