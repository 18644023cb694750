// A class without virtual functions gets one, and with it a vptr ahead of its fields.
// finds: table-added
#include "case.h"

struct API Shape { IF_NEW(virtual) int sides(); long long count = 4; };
API Shape *make();

#if LIBRARY
int Shape::sides() { return count; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->count == 4); }
#endif
