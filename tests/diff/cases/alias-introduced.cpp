// A parameter and a result are spelled through an alias.
#include "case.h"

using Length = int;
struct API Shape { virtual OLD_OR_NEW(int, Length) scaled(OLD_OR_NEW(int, const Length) by); };
API Shape *make();

#if LIBRARY
int Shape::scaled(int by) { return 4 * by; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->scaled(2) == 8); }
#endif
