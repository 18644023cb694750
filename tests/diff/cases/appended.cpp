// A virtual function is added last, and the library calls it on a caller's subclass.
// finds: slot-appended
#include "case.h"

struct API Shape { virtual int sides(); IF_NEW(virtual int extra();) };
API int measure(Shape *shape);

#if LIBRARY
int Shape::sides() { return 4; }
IF_NEW(int Shape::extra() { return 77; })
int measure(Shape *shape) { return shape->sides() + OLD_OR_NEW(77, shape->extra()); }
#elif CLIENT
struct Mine : Shape { int sides() override { return 3; } virtual int mine() { return 0; } };
int main() { CHECK(measure(new Mine) == 80); }
#endif
