// The functions of a pure interface with a private implementor swap places.
// finds: slots-reordered
// blind: stripped
#include "case.h"

struct VISIBLE Shape { IF_NEW(virtual int area() = 0;) virtual int sides() = 0; IF_OLD(virtual int area() = 0;) };
extern "C" API Shape *make();

#if LIBRARY
namespace {
struct Square : Shape { int sides() override { return 4; } int area() override { return 25; } };
}
Shape *make() { return new Square; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
