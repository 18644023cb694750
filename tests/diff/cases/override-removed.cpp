// An override that a caller's subclass inherits is removed.
// finds: symbol-removed
#include "case.h"

struct API Shape { virtual int sides(); virtual int area(); };
struct API Square : Shape { int sides() override; IF_OLD(int area() override;) };

#if LIBRARY
int Shape::sides() { return 1; }
int Shape::area() { return 2; }
int Square::sides() { return 4; }
IF_OLD(int Square::area() { return 25; })
#elif CLIENT
struct Mine : Square {};
int main() { CHECK(opaque(new Mine)->area() == 25); }
#endif
