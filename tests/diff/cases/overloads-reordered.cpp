// Two overloads swap places.
// finds: slots-reordered
#include "case.h"

struct API Pen { IF_NEW(virtual int draw(char);) virtual int draw(int); IF_OLD(virtual int draw(char);) };
API Pen *make();

#if LIBRARY
int Pen::draw(int) { return 1; }
int Pen::draw(char) { return 2; }
Pen *make() { return new Pen; }
#elif CLIENT
int main() { CHECK(make()->draw(0) == 1); }
#endif
