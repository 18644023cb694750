// A parameter changes its type.
// finds: signature-changed
#include "case.h"

struct API Shape { virtual int scaled(OLD_OR_NEW(int, double) by); };
API Shape *make();

#if LIBRARY
int Shape::scaled(OLD_OR_NEW(int, double) by) { return 4 * by; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->scaled(1234) == 4936); }
#endif
