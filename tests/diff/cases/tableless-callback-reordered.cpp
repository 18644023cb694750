// The functions of a callback interface swap places. It has no code, and so no table in the library.
// finds: slots-reordered
// blind: all
#include "case.h"

struct VISIBLE Listener { IF_NEW(virtual int closed() = 0;) virtual int opened() = 0; IF_OLD(virtual int closed() = 0;) };
API int notify(Listener *listener);

#if LIBRARY
int notify(Listener *listener) { return listener->closed(); }
#elif CLIENT
struct Mine : Listener { int opened() override { return 1; } int closed() override { return 5; } };
int main() { CHECK(notify(new Mine) == 5); }
#endif
