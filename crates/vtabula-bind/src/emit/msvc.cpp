// Reads a number of a symbol: a digit for 1 to 10, or else hexadecimal in the letters A to P and `@`.
constexpr std::size_t vtabula_number(const char*& at) {
  if (*at <= '9') return *at++ - '0' + 1;
  std::size_t number = 0;
  for (; *at != '@'; ++at) number = 16 * number + (*at - 'A');
  return ++at, number;
}

// What follows the last `@$B` of a symbol, or null.
constexpr const char* vtabula_thunk_in(const char* symbol) {
  const char* found = nullptr;
  for (const char* at = symbol; *at; ++at)
    if (at[0] == '@' && at[1] == '$' && at[2] == 'B') found = at + 3;
  return found;
}

// A pointer to a virtual function leads to a thunk whose symbol holds the slot's offset, after `@$B`.
// That symbol is part of this function's own, unless the compiler has shortened a very long one to a hash.
template <class Pointer, Pointer pointer> constexpr bool vtabula_is_in_slot(std::size_t slot) {
  const char* number = vtabula_thunk_in(__FUNCDNAME__);
  if (!number) return vtabula_same<const char*>(__FUNCDNAME__)[2] == '@';
  return vtabula_number(number) == slot * sizeof(void*);
}

// If the function is a virtual base's, the thunk's convention follows, then an adjustment, and then
// where that base is in the vbtable.
template <class Pointer, Pointer pointer> constexpr bool vtabula_is_at_entry(std::size_t entry) {
  const char* number = vtabula_thunk_in(__FUNCDNAME__);
  if (!number) return vtabula_same<const char*>(__FUNCDNAME__)[2] == '@';
  vtabula_number(number);
  number += 2;
  vtabula_number(number);
  return vtabula_number(number) == entry * sizeof(int);
}

// One more virtual base gets the entry after those of the class.
struct vtabula_last { virtual void vtabula_mark(); };
#define VTABULA_ENTRIES(check, count, message, ...)                                               \
  struct check : __VA_ARGS__, virtual vtabula_last { void vtabula_mark() override; };             \
  VTABULA_REQUIRE((vtabula_is_at_entry<void (check::*)(), &check::vtabula_mark>(count + 1)), message VTABULA_ADVICE)

// The explicit instantiation may name a private function.
#define VTABULA_CHECK_SLOT(check, slot, message, ...)                                             \
  template <class Pointer, Pointer pointer> struct check {                                        \
    VTABULA_REQUIRE((vtabula_is_in_slot<Pointer, pointer>(slot)), message VTABULA_ADVICE);        \
  };                                                                                              \
  template struct check<__VA_ARGS__>

// Whether the compiler reads the offset of a virtual base that many bytes into the vbtable. It is
// shown a made-up object, in whose table only that entry is not zero.
template <class Derived, class Base, std::size_t kPointerOffset>
bool vtabula_is_base_found_at(std::ptrdiff_t entry) {
  volatile int table[4096] = {};
  table[entry / sizeof *table] = alignof(Derived);
  const volatile void* pointer = table;
  alignas(Derived) volatile char object[kPointerOffset + sizeof pointer] = {};
  for (std::size_t at = 0; at < sizeof pointer; ++at)
    object[kPointerOffset + at] = reinterpret_cast<char*>(&pointer)[at];
  char* volatile start = const_cast<char*>(object);
  const void* volatile base = (Base*)reinterpret_cast<Derived*>(start);
  return base == start + kPointerOffset + alignof(Derived);
}
