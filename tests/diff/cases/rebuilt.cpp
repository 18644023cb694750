// Nothing changes but the order of the definitions.
#include "case.h"

struct API Shape { virtual ~Shape(); virtual int sides(); virtual int area(); };
API Shape *make();

#if LIBRARY
#if NEW
int Shape::area() { return 20; }
int Shape::sides() { return 4; }
#else
int Shape::sides() { return 4; }
int Shape::area() { return 20; }
#endif
Shape::~Shape() {}
Shape *make() { return new Shape; }
#elif CLIENT
int main() { Shape *s = make(); CHECK(s->sides() == 4 && s->area() == 20); delete s; }
#endif
