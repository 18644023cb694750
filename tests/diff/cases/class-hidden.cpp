// A class is no longer exported.
// finds: symbol-removed
#include "case.h"

struct API Shape { virtual int sides(); };
struct IF_OLD(API) Square : Shape { int sides() override; };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 1; }
int Square::sides() { return 4; }
Shape *make() { return new Square; }
#elif CLIENT
struct Mine : Square {};
int main() { CHECK(opaque(new Mine)->sides() == 4); }
#endif
