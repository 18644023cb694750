// The library gains a subclass, and hands that out.
#include "case.h"

struct API Shape { virtual int sides(); };
IF_NEW(struct API Square : Shape { int sides() override; virtual int side(); };)
API Shape *make();

#if LIBRARY
int Shape::sides() { return 4; }
IF_NEW(int Square::sides() { return side() - 1; } int Square::side() { return 5; })
Shape *make() { return new OLD_OR_NEW(Shape, Square); }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
