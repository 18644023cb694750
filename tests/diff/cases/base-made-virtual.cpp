// A base becomes virtual.
// finds: base-virtuality
#include "case.h"

struct API Node { virtual int id(); int number = 9; };
struct API Leaf : IF_NEW(virtual) Node { virtual int depth(); };
API Leaf *make();

#if LIBRARY
int Node::id() { return number; }
int Leaf::depth() { return 2; }
Leaf *make() { return new Leaf; }
#elif CLIENT
int main() { CHECK(opaque<Node>(make())->id() == 9); }
#endif
