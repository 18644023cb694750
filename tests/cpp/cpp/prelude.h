// The little of the standard library that the fixtures need, which has no headers under Wine.
#pragma once

#ifdef _MSC_VER
class type_info {
 public:
  virtual ~type_info();
  void* demangled;
  char mangled[1];
};
namespace std { using ::type_info; }
inline void* operator new(size_t, void* place) noexcept { return place; }
inline const char* raw_name(const std::type_info& type) { return type.mangled; }
#else
#include <cstddef>
#include <new>
#include <typeinfo>
inline const char* raw_name(const std::type_info& type) { return type.name(); }
#endif

#define SHIM extern "C"

// Adds to the test's log of events.
extern "C" void note(const char* event);
