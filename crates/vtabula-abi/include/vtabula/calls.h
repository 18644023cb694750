// The C++ side of the `#[cpp]` options `bridge`, `closure` and `range`. The namespace holds the version
// of the contract with Rust.
#ifndef VTABULA_CALLS_1
#define VTABULA_CALLS_1

namespace vtabula_1 {
// Where an object is to be built.
struct place { void* address; };
}
inline void* operator new(decltype(sizeof 0), vtabula_1::place at) { return at.address; }
inline void operator delete(void*, vtabula_1::place) noexcept {}

namespace vtabula_1 {

template <class T> struct without_const { using type = T; };
template <class T> struct without_const<const T> { using type = T; };

// How a value crosses between the languages, alike on every target. A scalar of up to 8 bytes crosses
// as itself, a reference as a pointer, and anything else by its address.
template <class T> struct by_address {
  static constexpr bool value = __is_class(T) || __is_union(T) || sizeof(T) > 8;
};
template <class T> struct by_address<T&> { static constexpr bool value = false; };
template <class T> struct by_address<T&&> { static constexpr bool value = false; };
template <> struct by_address<void> { static constexpr bool value = false; };

template <class T, bool = by_address<T>::value> struct crossing {
  using raw = T;
  using parameter = T;
  static T to_raw(T value) { return value; }
  static T from_raw(T value) { return value; }
};
template <class T, class Reference> struct crossing_pointer {
  using raw = void*;
  using parameter = Reference;
  static void* to_raw(const volatile T& value) { return (void*)__builtin_addressof(value); }
  static Reference from_raw(void* address) { return static_cast<Reference>(*(T*)address); }
};
template <class T> struct crossing<T, true> : crossing_pointer<T, T&&> {};
template <class T> struct crossing<T&, false> : crossing_pointer<T, T&> {};
template <class T> struct crossing<T&&, false> : crossing_pointer<T, T&&> {};
template <class T> using raw = typename crossing<T>::raw;

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wdeprecated-builtins"
#define VTABULA_CALLS_BY_ANOTHER_TYPE __attribute__((no_sanitize("function", "cfi-icall")))
#else
#define VTABULA_CALLS_BY_ANOTHER_TYPE
#endif

// Whether a class that has a destructor may yet be returned in registers. Only `trivial_abi` allows that.
#if defined(_MSC_VER)
#define VTABULA_MAY_HAVE_TRIVIAL_ABI(T) false
#elif !__has_attribute(trivial_abi)
#define VTABULA_MAY_HAVE_TRIVIAL_ABI(T) false
#elif __has_builtin(__is_trivially_relocatable)
#define VTABULA_MAY_HAVE_TRIVIAL_ABI(T) __is_trivially_relocatable(T)
#else
#define VTABULA_MAY_HAVE_TRIVIAL_ABI(T) true
#endif

// `result<T>::from(build)` returns the object that `build(address)` builds.
template <class T, bool IsReturnedInPlace = !__has_trivial_destructor(T) && !VTABULA_MAY_HAVE_TRIVIAL_ABI(T),
          bool HasTrivialCopy = __has_trivial_copy(T) && __is_constructible(T, const T&)>
struct result;

#ifdef __clang__
#pragma clang diagnostic pop
#endif

// A class with a destructor is built in the caller's place, since that destructor may release what a copy
// or a move would still hold. Only a constructor learns that place. So a class that is returned in the same
// way stands in for this one, and the call is hidden from the optimizer.
template <class T, bool HasTrivialCopy> struct result<T, true, HasTrivialCopy> {
  struct stand_in {
    template <class Build> stand_in(Build& build) { build(this); }
    stand_in(const stand_in&) = delete;
    ~stand_in() {}
    alignas(T) unsigned char bytes[sizeof(T)];
  };
  template <class Build> static stand_in make(Build& build) { return {build}; }
  template <class Build> VTABULA_CALLS_BY_ANOTHER_TYPE static T from(Build build) {
    void (*volatile function)() = (void (*)()) &make<Build>;
    return ((T(*)(Build&))function)(build);
  }
};

template <class T> union room_for {
  room_for() {}
  ~room_for() {}
  T object;
};

// A copy that is only the bytes is the same object, so the one in the room is not destroyed.
template <class T> struct result<T, false, true> {
  template <class Build> static T from(Build build) {
    room_for<T> room;
    build(&room);
    return T(static_cast<const T&>(room.object));
  }
};

template <class T> struct result<T, false, false> {
  template <class Build> static T from(Build build) {
    room_for<T> room;
    build(&room);
    struct Old { T& object; ~Old() { object.~T(); } } old{room.object};
    return T(static_cast<T&&>(old.object));
  }
};

// `to_rust` calls `function([result,] self, arguments..)`. `from_rust` is what Rust calls in that way,
// with the address of a C++ method before the rest.
template <class Signature, bool HasPlace> struct convention;

template <class... A> struct convention<void(A...), false> {
  static void to_rust(const void* function, void* self, A&... arguments) {
    ((void (*)(void*, raw<A>...))function)(self, crossing<A>::to_raw(arguments)...);
  }
  template <class Slot> static void from_rust(const void* method, void* self, raw<A>... arguments) {
    Slot::call(method, self, crossing<A>::from_raw(arguments)...);
  }
};

template <class R, class... A> struct convention<R(A...), false> {
  static R to_rust(const void* function, void* self, A&... arguments) {
    return crossing<R>::from_raw(((raw<R>(*)(void*, raw<A>...))function)(self, crossing<A>::to_raw(arguments)...));
  }
  template <class Slot> static raw<R> from_rust(const void* method, void* self, raw<A>... arguments) {
    R result = Slot::call(method, self, crossing<A>::from_raw(arguments)...);
    return crossing<R>::to_raw(result);
  }
};

template <class R, class... A> struct convention<R(A...), true> {
  static R to_rust(const void* function, void* self, A&... arguments) {
    return result<R>::from([&](void* address) {
      ((void (*)(void*, void*, raw<A>...))function)(address, self, crossing<A>::to_raw(arguments)...);
    });
  }
  template <class Slot>
  static void from_rust(const void* method, void* result, void* self, raw<A>... arguments) {
    ::new (place{result}) R(Slot::call(method, self, crossing<A>::from_raw(arguments)...));
  }
};

template <class R, class... A>
using convention_of = convention<typename without_const<R>::type(A...),
                                 by_address<typename without_const<R>::type>::value>;

// ---- `bridge`: a virtual method whose calling convention Rust cannot say

// `Slot::enter` has the method's convention, and stands in the vtable of a Rust subclass.
template <class Slot, class R, class... A> struct bridge {
  using calls = convention_of<R, A...>;
  using Call = decltype(&calls::template from_rust<Slot>);

  // The table is not const, so that no linker merges two: its address is the bridge's key.
  static void* table() {
    static struct { const void* (*entry)(); Call call; } table = {&Slot::entry, &calls::template from_rust<Slot>};
    return &table;
  }

  // Rust has put the key before the vtable's header, and the override before the key. The header has
  // at least one word.
  static R call_override(void* self, A&... arguments) {
    const void* const* word = *static_cast<const void* const**>(self) - 1;
    while (*--word != table()) {}
    return calls::to_rust(word[-1], self, arguments...);
  }
};

#ifdef _MSC_VER
// MSVC calls a method unlike a function, so this goes through a pointer to a member.
template <class Member> union method {
  struct { const void* address; int adjustments[3]; } parts;
  Member member;
};
#define VTABULA_SLOT(Slot, attribute)                                                             \
  R attribute enter(A... arguments) { return Bridge::call_override(this, arguments...); }         \
  static const void* entry() {                                                                    \
    ::vtabula_1::method<decltype(&Slot::enter)> method = {};                                      \
    method.member = &Slot::enter;                                                                 \
    return method.parts.address;                                                                  \
  }                                                                                               \
  static R call(const void* address, void* self,                                                  \
                typename ::vtabula_1::crossing<A>::parameter... arguments) {                      \
    ::vtabula_1::method<decltype(&Slot::enter)> method = {{address, {}}};                         \
    return (static_cast<Slot*>(self)->*method.member)(static_cast<A&&>(arguments)...);            \
  }
#else
#define VTABULA_SLOT(Slot, attribute)                                                             \
  static R attribute enter(void* self, A... arguments) {                                          \
    return Bridge::call_override(self, arguments...);                                             \
  }                                                                                               \
  static const void* entry() { return (const void*)&enter; }                                      \
  static R call(const void* address, void* self,                                                  \
                typename ::vtabula_1::crossing<A>::parameter... arguments) {                      \
    return ((decltype(&enter))address)(self, static_cast<A&&>(arguments)...);                     \
  }
#endif

// VTABULA_BRIDGE(symbol, calling convention or nothing, Result(Parameters..));
#define VTABULA_BRIDGE(symbol, attribute, ...)                                                    \
  template <class Signature> struct symbol##_slot;                                                \
  template <class R, class... A> struct symbol##_slot<R(A...)> {                                  \
    using Bridge = ::vtabula_1::bridge<symbol##_slot, R, A...>;                                   \
    VTABULA_SLOT(symbol##_slot, attribute)                                                        \
  };                                                                                              \
  extern "C" void* symbol() { return symbol##_slot<__VA_ARGS__>::Bridge::table(); }               \
  static_assert(true, "")

// ---- `closure`: a Rust closure in a `std::function`, or in any class that takes a function object

// The start of a closure, which counts its owners.
struct closure {
  const void* call;
  void (*retain)(closure*);
  void (*release)(closure*);
};

template <class Signature> class function_object;
template <class R, class... A> class function_object<R(A...)> {
 public:
  explicit function_object(closure* given) noexcept : shared(given) { shared->retain(shared); }
  function_object(const function_object& other) noexcept : function_object(other.shared) {}
  function_object& operator=(const function_object&) = delete;
  ~function_object() { shared->release(shared); }

  R operator()(typename crossing<A>::parameter... arguments) const {
    return convention_of<R, A...>::to_rust(shared->call, shared, arguments...);
  }

 private:
  closure* shared;
};

// VTABULA_CLOSURE(symbol, Class, Result(Parameters..));
#define VTABULA_CLOSURE(symbol, Class, ...)                                                       \
  extern "C" void symbol(void* result, ::vtabula_1::closure* closure) noexcept(false) {           \
    ::new (::vtabula_1::place{result}) Class(::vtabula_1::function_object<__VA_ARGS__>(closure)); \
  }                                                                                               \
  static_assert(true, "")

// ---- `range`: the steps of a range-based `for`

// As in that loop, members come first, and then functions found by their argument.
template <class Range> auto start_of(Range& range, int) -> decltype((void)range.end(), range.begin()) {
  return range.begin();
}
template <class Range> auto start_of(Range& range, long) -> decltype(begin(range)) { return begin(range); }
template <class Range> auto end_of(Range& range, int) -> decltype((void)range.begin(), range.end()) {
  return range.end();
}
template <class Range> auto end_of(Range& range, long) -> decltype(end(range)) { return end(range); }
template <class T> T copy_of(T value);

// The item of a map.
struct key_and_value { const volatile void *key, *value; };

// Rust passes no `result` to ask only whether a class's range has an item.
template <class Item> struct item {
  template <class Iterator> static void read(Iterator& at, void* result) {
    if (!by_address<Item>::value || result) ::new (place{result}) Item(static_cast<Item>(*at));
  }
};
template <class T> struct item<T&> {
  template <class Iterator> static void read(Iterator& at, void* result) {
    *static_cast<T**>(result) = __builtin_addressof(*at);
  }
};
template <> struct item<key_and_value> {
  template <class Iterator> static void read(Iterator& at, void* result) {
    *static_cast<key_and_value*>(result) = {__builtin_addressof((*at).first), __builtin_addressof((*at).second)};
  }
};

// The items of a range that lie side by side, which Rust walks with no call. It is left zero for any other.
struct span {
  const volatile void *start, *end;
  decltype(sizeof 0) stride;
  // The item is each element's address, and not its bytes.
  bool gives_addresses;
};

// The pointer within an iterator that is known to do nothing but step through an array.
struct no_pointer {};
template <class Iterator> no_pointer pointer_in(const Iterator&) { return {}; }
template <class T> const T* pointer_in(T* const& at) { return at; }
#ifdef _STL_ITERATOR_H
template <class T, class C> const T* pointer_in(const __gnu_cxx::__normal_iterator<T*, C>& at) { return at.base(); }
#endif
#ifdef _LIBCPP___ITERATOR_WRAP_ITER_H
template <class T> const T* pointer_in(const std::__wrap_iter<T*>& at) { return std::__to_address(at); }
#endif

template <class Item, class Start, class End> struct contiguous {
  static void describe(span*, Start, End) {}
};
template <class T> struct contiguous<T, const T*, const T*> {
  static void describe(span* items, const T* start, const T* end) {
    if (__is_trivially_copyable(T)) *items = {start, end, sizeof(T), false};
  }
};
template <class T> struct contiguous<const T&, const T*, const T*> {
  static void describe(span* items, const T* start, const T* end) { *items = {start, end, sizeof(T), true}; }
};
template <class T> struct read_only { using type = typename without_const<T>::type; };
template <class T> struct read_only<T&> { using type = const T&; };

// Rust gives the cursor a room of four pointers, which it may move. A cursor that is larger, or that
// cannot be moved by its bytes, is on the heap.
template <class Signature> struct cursor;
template <class Item, class Range> struct cursor<Item(Range&)> {
  static Range& some_range();
  decltype(vtabula_1::copy_of(vtabula_1::start_of(some_range(), 0))) at;
  decltype(vtabula_1::copy_of(vtabula_1::end_of(some_range(), 0))) last;

  static constexpr bool fits() {
    return sizeof(cursor) <= 4 * sizeof(void*) && alignof(cursor) <= alignof(void*) && __is_trivially_copyable(cursor);
  }
  static cursor& in(void* room) { return fits() ? *static_cast<cursor*>(room) : **static_cast<cursor**>(room); }

  static void open(void* room, void* self, span* items) {
    Range& range = *static_cast<Range*>(self);
    if (fits()) {
      ::new (place{room}) cursor{vtabula_1::start_of(range, 0), vtabula_1::end_of(range, 0)};
    } else {
      *static_cast<cursor**>(room) = new cursor{vtabula_1::start_of(range, 0), vtabula_1::end_of(range, 0)};
    }
    auto start = vtabula_1::pointer_in(in(room).at);
    auto end = vtabula_1::pointer_in(in(room).last);
    contiguous<typename read_only<Item>::type, decltype(start), decltype(end)>::describe(items, start, end);
  }
  static void close(void* room) {
    if (!fits()) delete &in(room);
  }
  bool read(void* result) {
    if (at != last) return item<typename without_const<Item>::type>::read(at, result), true;
    return false;
  }
  bool next(void* result) { return (void)++at, read(result); }
};

// VTABULA_RANGE(symbol, Item(Range&));
#define VTABULA_RANGE(symbol, ...)                                                                \
  using symbol##_cursor = ::vtabula_1::cursor<__VA_ARGS__>;                                       \
  extern "C" void symbol##_open(void* room, void* self, ::vtabula_1::span* items) noexcept(false) { \
    symbol##_cursor::open(room, self, items);                                                     \
  }                                                                                               \
  extern "C" bool symbol##_read(void* room, void* result) noexcept(false) {                       \
    return symbol##_cursor::in(room).read(result);                                                \
  }                                                                                               \
  extern "C" bool symbol##_next(void* room, void* result) noexcept(false) {                       \
    return symbol##_cursor::in(room).next(result);                                                \
  }                                                                                               \
  extern "C" void symbol##_close(void* room) noexcept { symbol##_cursor::close(room); }           \
  static_assert(true, "")

}  // namespace vtabula_1
#endif
