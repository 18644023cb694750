// The functions of an interface that is handed out but not exported swap places, as in COM.
// finds: slots-reordered
// blind: plain, stripped
#include "case.h"

struct Shape { IF_NEW(virtual int area() = 0;) virtual int sides() = 0; IF_OLD(virtual int area() = 0;) };
extern "C" API Shape *make();

#if LIBRARY
struct Square : Shape { int sides() override { return 4; } int area() override { return 25; } };
Shape *make() { return new Square; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
