// A class is removed.
// finds: class-removed
#include "case.h"

struct API Shape { virtual int sides(); };
IF_OLD(struct API Square : Shape { Square(); int sides() override; };)

#if LIBRARY
int Shape::sides() { return 1; }
IF_OLD(Square::Square() {} int Square::sides() { return 4; })
#elif CLIENT
int main() { CHECK(opaque(new Square)->sides() == 4); }
#endif
