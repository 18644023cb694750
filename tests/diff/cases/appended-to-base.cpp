// A virtual function is added last to a base, which moves the slots of its subclass.
// finds: slot-appended
#include "case.h"

struct API Shape { virtual int sides(); IF_NEW(virtual int color();) };
struct API Square : Shape { virtual int side(); };
API Square *make();

#if LIBRARY
int Shape::sides() { return 4; }
IF_NEW(int Shape::color() { return 7; })
int Square::side() { return 5; }
Square *make() { return new Square; }
#elif CLIENT
int main() { CHECK(make()->side() == 5); }
#endif
