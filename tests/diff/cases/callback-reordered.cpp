// The functions of an interface that only callers implement swap places.
// finds: slots-reordered
// blind: plain, stripped
#include "case.h"

struct API Listener {
  virtual ~Listener();
  IF_NEW(virtual int closed() = 0;) virtual int opened() = 0; IF_OLD(virtual int closed() = 0;)
};
API int notify(Listener *listener);

#if LIBRARY
Listener::~Listener() {}
int notify(Listener *listener) { return listener->closed(); }
#elif CLIENT
struct Mine : Listener { int opened() override { return 1; } int closed() override { return 5; } };
int main() { CHECK(notify(new Mine) == 5); }
#endif
