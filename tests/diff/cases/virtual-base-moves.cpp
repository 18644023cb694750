// A class that only the library creates grows, which moves its virtual base.
#include "case.h"

struct API Node { virtual int id(); int number = 9; };
struct API Leaf : virtual Node { virtual int depth(); IF_NEW(long long spare[2];) };
API Leaf *make();

#if LIBRARY
int Node::id() { return number; }
int Leaf::depth() { return 2; }
Leaf *make() { return new Leaf; }
#elif CLIENT
int main() { CHECK(opaque<Node>(make())->id() == 9 && make()->depth() == 2); }
#endif
