// A pointer to a virtual function leads to a thunk whose symbol holds the slot's offset, after `@$B`:
// a digit for 1 to 10, or else hexadecimal in the letters A to P. That symbol is part of this
// function's own, unless the compiler has shortened a very long one to a hash.
template <class Pointer, Pointer pointer> constexpr bool vtabula_is_in_slot(std::size_t slot) {
  const char* number = nullptr;
  for (const char* at = __FUNCDNAME__; *at; ++at)
    if (at[0] == '@' && at[1] == '$' && at[2] == 'B') number = at + 3;
  if (!number) return vtabula_same<const char*>(__FUNCDNAME__)[2] == '@';
  std::size_t offset = *number <= '9' ? *number - '0' + 1 : 0;
  if (!offset)
    for (; *number != '@'; ++number) offset = 16 * offset + (*number - 'A');
  return offset == slot * sizeof(void*);
}

// The explicit instantiation may name a private function.
#define VTABULA_SLOT(check, slot, message, ...)                                                   \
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
