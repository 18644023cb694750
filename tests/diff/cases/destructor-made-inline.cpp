// The destructor of an abstract class, which no slot of GCC's points to, moves into the header.
// finds: symbol-removed, class-removed
#include "case.h"

#ifdef _WIN32
// A DLL exports even the inline members of an exported class.
#define CLASS_API
#else
#define CLASS_API API
#endif

struct CLASS_API Hook {
  IF_OLD(API virtual ~Hook();)
  IF_NEW(virtual ~Hook() = default;)
  virtual int fire() = 0;
};
struct CLASS_API Stock : Hook { API ~Stock(); API int fire() override; };

#if LIBRARY
IF_OLD(Hook::~Hook() {})
Stock::~Stock() {}
int Stock::fire() { return 1; }
#elif CLIENT
struct Mine : Hook { int fire() override { return 2; } };
int main() {
  Hook *hook = opaque<Hook>(new Mine);
  CHECK(hook->fire() == 2);
  delete hook;
}
#endif
