// A pure function gets another name.
#include "case.h"

#define SIDES OLD_OR_NEW(sides, edges)
struct VISIBLE Shape { virtual int SIDES() = 0; virtual int area() = 0; };
extern "C" API Shape *make();

#if LIBRARY
namespace {
struct Square : Shape { int SIDES() override { return 4; } int area() override { return 25; } };
}
Shape *make() { return new Square; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4 && make()->area() == 25); }
#endif
