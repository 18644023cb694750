// A pure function loses the body that overrides call.
// finds: symbol-removed
#include "case.h"

struct API Hook { virtual int fire() = 0; virtual int priority(); };
struct API Stock : Hook { int fire() override; };

#if LIBRARY
IF_OLD(int Hook::fire() { return 1; })
int Hook::priority() { return 2; }
int Stock::fire() { return 3; }
#elif CLIENT
struct Mine : Hook { int fire() override { return Hook::fire() + 1; } };
int main() { CHECK(opaque<Hook>(new Mine)->fire() == 2); }
#endif
