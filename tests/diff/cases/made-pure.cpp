// A function that a caller's subclass inherits becomes pure.
// finds: made-pure
#include "case.h"

struct API Shape { virtual int sides(); virtual int area() IF_NEW(= 0); };

#if LIBRARY
int Shape::sides() { return 4; }
IF_OLD(int Shape::area() { return 25; })
#elif CLIENT
struct Mine : Shape {};
int main() { CHECK(opaque(new Mine)->area() == 25); }
#endif
