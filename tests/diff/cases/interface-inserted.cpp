// A pure interface whose table is in the library gains a function.
// finds: slot-inserted, slot-appended
#include "case.h"

struct API Listener { virtual ~Listener(); IF_NEW(virtual int opened() = 0;) virtual int closed() = 0; };
API int notify(Listener *listener);

#if LIBRARY
Listener::~Listener() {}
int notify(Listener *listener) { return listener->closed(); }
#elif CLIENT
struct Mine : Listener { int closed() override { return 5; } virtual int mine() { return 0; } };
int main() { CHECK(notify(new Mine) == 5); }
#endif
