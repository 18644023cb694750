// Bridges, closures and ranges. Nothing here needs the standard library, so it runs under Wine too.
#include "anchor.h"
#include "vtabula/calls.h"

// ---- Values that no Rust signature passes

struct Empty {};
// Trivial for calls, as std::optional<int> is, but opaque to Rust.
struct Maybe : Empty { int value; bool has; };
struct Floats { float real, imaginary; };
#pragma pack(push, 1)
struct Packed { char tag; long long value; };
#pragma pack(pop)
struct alignas(32) Aligned { int value; };

SHIM void maybe_new(Maybe* place, int value) { ::new (place) Maybe{{}, value, true}; }
SHIM int maybe_get(const Maybe* maybe) { return maybe->has ? maybe->value : -1; }
SHIM void empty_new(Empty* place) { ::new (place) Empty; }

struct First { virtual ~First() {} };
struct Odd {
  virtual ~Odd() {}
  virtual Maybe maybe(Empty, Maybe given, signed char more) { return {{}, given.value + more, true}; }
  virtual Floats floats(Floats given, const float& more) { return {given.imaginary + more, given.real}; }
  virtual Aligned shapes(Packed packed, Aligned aligned) { return {packed.tag + int(packed.value) + aligned.value}; }
  virtual Anchor anchor(Anchor given, Unique<Anchor> more, Maybe) { return Anchor(given.get() + more.held->get()); }
  virtual const int& checked(Maybe given, const int& other) {
    if (given.value) throw Failure{given.value};
    return other;
  }
};
// Its `Odd` is a virtual base, so that table has a long header, and its slots hold thunks.
struct Both : First, virtual Odd {
  Maybe maybe(Empty, Maybe given, signed char) override { return {{}, given.value * factor, true}; }
  int factor = 2;
};

VTABULA_BRIDGE(odd_maybe, , Maybe(Empty, Maybe, signed char));
VTABULA_BRIDGE(odd_floats, , Floats(Floats, const float&));
VTABULA_BRIDGE(odd_shapes, , Aligned(Packed, Aligned));
VTABULA_BRIDGE(odd_anchor, , Anchor(Anchor, Unique<Anchor>, Maybe));
VTABULA_BRIDGE(odd_checked, , const int&(Maybe, const int&));

SHIM void odd_new(Odd* place) { ::new (place) Odd; }
SHIM void both_new(Both* place) { ::new (place) Both; }
SHIM void call_odd(Odd& odd, int* results) {
  results[0] = odd.maybe({}, {{}, 40, true}, -2).value;
  Floats floats = odd.floats({1, 2}, 3);
  results[1] = int(floats.real * 10 + floats.imaginary);
  results[2] = odd.shapes({1, 20}, {300}).value;
  results[3] = odd.anchor(Anchor(5), Unique(new Anchor(60)), {}).get();
  const int other = 0;
  results[4] = &odd.checked({{}, 0, true}, other) == &other;
  try { odd.checked({{}, 9, true}, other); } catch (const Failure& failure) { results[5] = failure.code; }
}

// ---- A class that holds a function object, as std::function does

template <class Signature> struct Function;
template <class R, class... A> struct Function<R(A...)> {
  struct Held {
    virtual ~Held() {}
    virtual Held* copy() const = 0;
    virtual R call(A...) = 0;
  };
  template <class F> struct Holder : Held {
    explicit Holder(const F& function) : function(function) {}
    Held* copy() const override { return new Holder(function); }
    R call(A... arguments) override { return function(static_cast<A&&>(arguments)...); }
    F function;
  };
  template <class F> explicit Function(F function) : held(new Holder<F>(function)) {}
  Function(const Function& other) : held(other.held->copy()) {}
  ~Function() { delete held; }
  Held* held;
};

#define FUNCTION(name, ...)                                                                   \
  using name = Function<__VA_ARGS__>;                                                         \
  VTABULA_CLOSURE(name##_from_fn, name, __VA_ARGS__);                                         \
  SHIM void name##_copy(name* place, const name& other) { ::new (place) name(other); }        \
  SHIM void name##_drop(name* function) { function->~name(); }

FUNCTION(Adder, int(int))
FUNCTION(Notifier, void())
FUNCTION(Maker, Anchor(Anchor, const int&, Floats, Unique<Anchor>))
FUNCTION(Risky, Floats(int))

SHIM int Adder_call(const Adder& adder, int value) { return adder.held->call(value); }
SHIM void Notifier_call(const Notifier& notifier) { notifier.held->call(); }
SHIM int Maker_call(const Maker& maker) {
  return maker.held->call(Anchor(1), 20, {300, 4000}, Unique(new Anchor(50000))).get();
}
SHIM int Risky_call(const Risky& risky, int value) {
  try { return int(risky.held->call(value).imaginary); } catch (const Failure& failure) { return -failure.code; }
}

// ---- Results whose destructors must run once, though C++ could copy them

struct Handle { ~Handle() { note("~Handle()"); } int id; };
struct Named { ~Named() { note("~Named()"); } Anchor name; };
struct [[clang::trivial_abi]] Light { ~Light() { note("~Light()"); } int id; };

struct Source {
  virtual Handle handle() = 0;
  virtual Named named() = 0;
  virtual Light light() = 0;
};

#define RESULT(Class, ...)                                                                    \
  VTABULA_BRIDGE(source_##Class, , Class());                                                  \
  SHIM void Class##_new(Class* place, int id) { ::new (place) Class{__VA_ARGS__}; }           \
  SHIM void Class##_drop(Class* object) { object->~Class(); }

RESULT(Handle, id)
RESULT(Named, Anchor(id))
RESULT(Light, id)
FUNCTION(Namer, Named())

SHIM int call_source(Source& source) {
  Handle handle = source.handle();
  Named named = source.named();
  Light light = source.light();
  return note("called"), handle.id + named.name.get() + light.id;
}
SHIM int Namer_call(const Namer& namer) { return namer.held->call().name.get(); }

// ---- Ranges

struct Entry { int key; double value; };

// Its `begin` and `end` are members, and its iterators are pointers.
struct Table {
  Entry* begin() { return entries; }
  Entry* end() { return entries + length; }
  Entry entries[3] = {{1, 0.5}, {2, 1.5}, {3, 2.5}};
  int length;
};

// Found by their argument. The iterator points into itself, gives temporaries, and ends at a sentinel.
namespace lazy {
struct Countdown { int from; };
struct Stop {};
struct Counter {
  Anchor operator*() const { return state; }
  void operator++() { note("step"), --state.value; }
  bool operator!=(Stop) const { return state.get() > 0; }
  Anchor state;
};
Counter begin(const Countdown& countdown) { return {Anchor(countdown.from)}; }
Stop end(const Countdown&) { return {}; }
}

struct Pairs {
  struct Pair { int first; double second; };
  const Pair* begin() const { return pairs; }
  const Pair* end() const { return pairs + 2; }
  Pair pairs[2];
};

SHIM void table_new(Table* place, int length) { (::new (place) Table)->length = length; }
VTABULA_RANGE(table_iter, const Entry&(Table&));
VTABULA_RANGE(table_copies, Entry(Table&));
VTABULA_RANGE(countdown_iter, Anchor(const lazy::Countdown&));
VTABULA_RANGE(pairs_iter, vtabula_1::key_and_value(const Pairs&));

// Its elements are pointers. One range gives them, one their addresses, and one converts them.
struct Links {
  const int* const* begin() const { return links; }
  const int* const* end() const { return links + 2; }
  const int* links[2];
};
VTABULA_RANGE(links_iter, const int*(const Links&));
VTABULA_RANGE(links_places, const int* const&(const Links&));
VTABULA_RANGE(links_are_set, bool(const Links&));
