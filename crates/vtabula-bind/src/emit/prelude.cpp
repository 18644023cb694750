#define VTABULA_ASSERT(condition) \
  static_assert(condition, "the layout has changed: generate the declarations again")

// The prefix keeps these from hiding the names of the headers.
template <class T> using vtabula_same = T;
template <class T> struct vtabula_holder { T value; };
template <class T> T&& vtabula_moved(T& value) { return static_cast<T&&>(value); }

// Destroys a complete object without virtual dispatch.
template <class T> void vtabula_destroy(void* object) { static_cast<T*>(object)->T::~T(); }

[[noreturn]] inline void vtabula_stop(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  std::abort();
}

#ifndef _MSC_VER
// The slot that a pointer to a virtual member function names (Itanium ABI, 2.3).
template <class Pointer> std::size_t vtabula_slot_of(Pointer pointer) {
  std::size_t offset;
  __builtin_memcpy(&offset, &pointer, sizeof offset);
  return offset / sizeof(void*);
}

// Whether the compiler reads the offset of a virtual base that many bytes from the address point.
// It is shown a made-up object, in whose table only that entry is not zero.
template <class Derived, class Base>
__attribute__((noinline, no_sanitize("undefined", "vptr"))) bool vtabula_is_base_found_at(std::ptrdiff_t entry) {
  std::ptrdiff_t table[4096] = {};
  std::ptrdiff_t index = 4095 + entry / std::ptrdiff_t(sizeof *table);
  if (index < 0) return true;
  table[index] = alignof(Derived);
  alignas(Derived) const void* object[] = {&table[4095]};
  void* start = object;
  __asm__ volatile("" : "+r"(start) : "r"(table) : "memory");
  const void* base = static_cast<Base*>(static_cast<Derived*>(start));
  return base == static_cast<char*>(start) + alignof(Derived);
}
#endif
