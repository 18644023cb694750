// A class that is neither exported nor handed out changes its virtual functions.
#include "case.h"

struct API Shape { virtual int sides(); };
API Shape *make();

#if LIBRARY
struct Counter { IF_NEW(virtual int b();) virtual int a(); IF_OLD(virtual int b();) };
int Counter::a() { return 1; }
int Counter::b() { return 3; }
int Shape::sides() { return opaque(new Counter)->a() + opaque(new Counter)->b(); }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
