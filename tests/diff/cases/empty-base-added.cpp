// A class gains an empty base.
#include "case.h"

struct Tag {};
struct API Shape IF_NEW(: Tag) { virtual int sides(); };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 4; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
