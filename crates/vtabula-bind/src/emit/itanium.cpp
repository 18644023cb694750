// A pointer to a virtual function holds its slot (Itanium ABI, 2.3), so it equals the pointer to
// the same slot of `vtabula_ruler`. C++ does not allow that comparison in a constant expression, but
// the compiler folds it, GCC only when it optimizes, and the assembler can test the result.
// The explicit instantiation may name a private function.
#ifdef __clang__
#define VTABULA_FOLDED
#else
#define VTABULA_FOLDED __attribute__((optimize("O1")))
#endif
#define VTABULA_CHECK_SLOT(check, slot, message, ...)                                             \
  template <class Pointer, Pointer pointer> struct check {                                        \
    VTABULA_FOLDED static void run() {                                                            \
      __asm__(".if %c0\n.error \"" message VTABULA_ADVICE "\"\n.endif" : : "i"(                   \
          reinterpret_cast<void (vtabula_ruler::*)()>(pointer) != &vtabula_ruler::at##slot));     \
    }                                                                                             \
  };                                                                                              \
  template struct check<__VA_ARGS__>

// The offset of a virtual base must be `distance` bytes before the address point.
#ifdef __clang__
// The thunk that converts a covariant result has that distance in its symbol (Itanium ABI, 5.1.4),
// so the assembler looks for one with any of the `others`.
#define VTABULA_TEXT(...) #__VA_ARGS__
#define VTABULA_EXPANDED_TEXT(...) VTABULA_TEXT(__VA_ARGS__)
#define VTABULA_ENTRY(check, distance, message, symbol, others)                                   \
  struct check##_root { virtual check##_base* get() = 0; };                                       \
  struct check final : check##_root { check##_derived* get() override; void run(); };             \
  check##_derived* check::get() { return nullptr; }                                               \
  void check::run() {                                                                             \
    __asm__(".irp at," others "\n.ifdef " VTABULA_EXPANDED_TEXT(__USER_LABEL_PREFIX__)            \
            "_ZTch0_v0_n\\at\\()_" symbol "\n.error \"" message VTABULA_ADVICE "\"\n.endif\n.endr" : :); \
  }                                                                                               \
  static_assert(true, "")
#else
// GCC folds the conversion of a made-up object, in whose table only that entry is not zero.
#define VTABULA_ENTRY(check, distance, message, symbol, others)                                   \
  VTABULA_FOLDED __attribute__((used, no_sanitize("address", "undefined", "vptr"))) static void check() { \
    std::ptrdiff_t table[64 + distance / sizeof(std::ptrdiff_t)] = {};                            \
    table[64] = alignof(check##_derived);                                                         \
    alignas(check##_derived) const void* object = table + sizeof table / sizeof *table;           \
    const void* base = (check##_base*)reinterpret_cast<check##_derived*>(&object);                \
    const bool is_wrong = base != reinterpret_cast<char*>(&object) + alignof(check##_derived);    \
    if (__builtin_constant_p(is_wrong) && is_wrong) __asm__(".error \"" message VTABULA_ADVICE "\"" : :); \
  }                                                                                               \
  static_assert(true, "")
#endif

// Whether the compiler reads the offset of a virtual base that many bytes from the address point.
// It is shown a made-up object, in whose table only that entry is not zero.
template <class Derived, class Base, std::size_t kPointerOffset>
__attribute__((noinline, no_sanitize("undefined", "vptr"))) bool vtabula_is_base_found_at(std::ptrdiff_t entry) {
  std::ptrdiff_t table[4096] = {};
  std::ptrdiff_t index = 4095 + entry / std::ptrdiff_t(sizeof *table);
  if (index < 0) return true;
  table[index] = alignof(Derived);
  alignas(Derived) alignas(void*) const void* object[] = {&table[4095]};
  void* start = object;
  __asm__ volatile("" : "+r"(start) : "r"(table) : "memory");
  const void* base = (Base*)static_cast<Derived*>(start);
  return base == static_cast<char*>(start) + kPointerOffset + alignof(Derived);
}
