// The virtual functions of an explicitly instantiated template swap places.
// finds: slots-reordered
#include "case.h"

template <class T> struct VISIBLE Stack {
  IF_NEW(virtual T top() { return 2; }) virtual T size() { return 1; }
  IF_OLD(virtual T top() { return 2; })
};
API Stack<int> *make();

#if LIBRARY
template struct API Stack<int>;
Stack<int> *make() { return new Stack<int>; }
#elif CLIENT
int main() { CHECK(make()->size() == 1); }
#endif
