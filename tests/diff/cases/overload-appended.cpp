// An overload is declared last. MSVC puts it ahead of the function of the same name.
// finds: slot-appended, slot-inserted
#include "case.h"

struct API Pen { virtual int draw(int); virtual int lift(); IF_NEW(virtual int draw(char);) };
API int use(Pen *pen);

#if LIBRARY
int Pen::draw(int) { return 1; }
int Pen::lift() { return 2; }
IF_NEW(int Pen::draw(char) { return 1; })
int use(Pen *pen) { return pen->draw(OLD_OR_NEW(0, 'a')) + pen->lift(); }
#elif CLIENT
struct Mine : Pen { int lift() override { return 10; } virtual int mine() { return 0; } };
int main() { CHECK(use(new Mine) == 11); }
#endif
