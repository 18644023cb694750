// A slot is appended to a `final` class. The keyword leaves no trace in a binary.
// alarms: all
#include "case.h"

struct API Shape { virtual int sides(); };
struct API Square final : Shape { int sides() override; IF_NEW(virtual int area();) };
API Shape *make();

#if LIBRARY
int Shape::sides() { return 1; }
int Square::sides() { return 4; }
IF_NEW(int Square::area() { return 25; })
Shape *make() { return new Square; }
#elif CLIENT
int main() { CHECK(make()->sides() == 4); }
#endif
