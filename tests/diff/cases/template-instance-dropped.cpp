// A changed body no longer instantiates a polymorphic template.
#include "case.h"

template <class T> struct VISIBLE Holder { virtual T get() { return 4; } };
struct API Shape { virtual int sides(); };
API Shape *make();

#if LIBRARY
int Shape::sides() { return OLD_OR_NEW(opaque(new Holder<int>)->get(), 4); }
Shape *make() { return new Shape; }
#elif CLIENT
int main() { CHECK(make()->sides() == opaque(new Holder<int>)->get()); }
#endif
