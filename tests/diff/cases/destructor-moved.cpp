// The destructor moves from first to last.
// finds: slots-reordered
#include "case.h"

struct API Shape { IF_OLD(virtual ~Shape();) virtual int sides(); IF_NEW(virtual ~Shape();) };
API Shape *make();

#if LIBRARY
Shape::~Shape() {}
int Shape::sides() { return 4; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
