// A draft is compiled only to see whether C++ accepts the wording of each check.
#ifdef VTABULA_DRAFT
#define VTABULA_REQUIRE(condition, message) static_assert((condition) || true, message)
#else
#define VTABULA_REQUIRE(condition, message) static_assert(condition, message)
#endif
#define VTABULA_ADVICE ": generate the declarations again, with the flags that this file is compiled with"
#define VTABULA_ASSERT(condition) VTABULA_REQUIRE(condition, "the layout has changed" VTABULA_ADVICE)

// The prefix keeps these from hiding the names of the headers.
template <class T> using vtabula_same = T;
template <class T, class U> struct vtabula_is_same { static constexpr bool value = false; };
template <class T> struct vtabula_is_same<T, T> { static constexpr bool value = true; };
template <class T> struct vtabula_holder { T value; };
template <class T> T&& vtabula_moved(T& value) { return static_cast<T&&>(value); }

// Destroys a complete object without virtual dispatch.
template <class T> void vtabula_destroy(void* object) { static_cast<T*>(object)->T::~T(); }

[[noreturn]] inline void vtabula_stop(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  std::abort();
}

// The global operators, in the forms that this compiler picks for such an alignment.
inline void* vtabula_new(std::size_t size, std::size_t align) {
#ifdef __cpp_aligned_new
  if (align > __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator new(size, std::align_val_t(align));
#endif
  return (void)align, ::operator new(size);
}

inline void vtabula_delete(void* object, std::size_t align) {
#ifdef __cpp_aligned_new
  if (align > __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator delete(object, std::align_val_t(align));
#endif
  return (void)align, ::operator delete(object);
}

// Names a private type, which an explicit instantiation may do.
#define VTABULA_REVEAL(alias, ...)                                                                \
  struct alias##_key { friend auto vtabula_reveal(alias##_key); };                                \
  template <class T> struct alias##_opener {                                                      \
    using Type = T;                                                                               \
    friend auto vtabula_reveal(alias##_key) { return alias##_opener(); }                          \
  };                                                                                              \
  template struct alias##_opener<__VA_ARGS__>;                                                    \
  using alias = decltype(vtabula_reveal(alias##_key()))::Type

// Where a base lies in a complete object. No such object exists: only addresses are compared.
template <class T> union vtabula_storage {
  T object;
  char bytes[sizeof(T) + 1];
  vtabula_storage();
  ~vtabula_storage();
};
#if defined(__GNUC__) || defined(__clang__)
#define VTABULA_BASE(storage, offset, message, ...)                                               \
  VTABULA_REQUIRE(static_cast<const void*>(__builtin_addressof((const __VA_ARGS__&)storage.object)) \
                      == storage.bytes + offset, message VTABULA_ADVICE)
#else
#define VTABULA_BASE(storage, offset, message, ...) static_assert(true, "")
#endif
