// The only virtual function is no longer virtual.
// finds: class-removed
#include "case.h"

struct API Shape { IF_OLD(virtual) int sides(); long long count = 4; };
API Shape *make();

#if LIBRARY
int Shape::sides() { return count; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
