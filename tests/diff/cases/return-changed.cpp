// A result changes its type. Itanium's symbols do not show that.
// finds: return-changed
// blind: itanium plain, itanium stripped
#include "case.h"

#define NUMBER OLD_OR_NEW(int, double)
struct API Shape { virtual NUMBER area(); };
API Shape *make();

#if LIBRARY
NUMBER Shape::area() { return 12345; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->area() == 12345); }
#endif
