// The destructor becomes virtual.
// finds: slot-inserted
#include "case.h"

struct API Shape { IF_NEW(virtual) ~Shape(); virtual int sides(); };
API Shape *make();

#if LIBRARY
Shape::~Shape() {}
int Shape::sides() { return 12345; }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 12345); }
#endif
