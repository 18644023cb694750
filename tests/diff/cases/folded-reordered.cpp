// Two functions with identical code, which the linker folds, swap places under a caller's override.
// finds: slots-reordered
// blind: msvc stripped
#include "case.h"

struct API Door { IF_NEW(virtual int close();) virtual int open(); IF_OLD(virtual int close();) };
API int enter(Door *door);

#if LIBRARY
int Door::open() { return 0; }
int Door::close() { return 0; }
int enter(Door *door) { return door->open(); }
#elif CLIENT
struct Mine : Door { int open() override { return 5; } };
int main() { CHECK(enter(new Mine) == 5); }
#endif
