// Classes and structs passed and returned by value, and exceptions.
#include "anchor.h"

struct Point { float x, y; };
struct Triple { long long a, b, c; };
enum class Colour : unsigned char { red, green };

struct Mixer {
  virtual ~Mixer() {}
  virtual Point swap(Point point) { return {point.y, point.x}; }
  virtual Triple spread(char small, Triple triple, double real) {
    return {triple.a + small, triple.b, triple.c + (long long)real};
  }
  virtual Anchor add(int first, Anchor second, double third, long long fourth) {
    return Anchor(first + second.get() + int(third) + int(fourth));
  }
  virtual Colour next(Colour colour, bool skip) { return Colour(int(colour) + 1 + skip); }
  virtual int risky(int code) { if (code) throw Failure{code}; return 1; }
  virtual Anchor risky_anchor(int code) { return Anchor(risky(code)); }
};

struct Trader {
  virtual ~Trader() {}
  virtual Unique<Anchor> trade(Unique<Anchor> kept, int extra, Unique<Anchor> spent) {
    kept.held->value += extra + spent.held->get();
    return kept;
  }
};

SHIM void trader_new(Trader* place) { ::new (place) Trader; }
SHIM int call_trade(Trader& trader) {
  return trader.trade(Unique(new Anchor(1)), 20, Unique(new Anchor(300))).held->get();
}

Anchor twice(Anchor anchor) { return Anchor(anchor.get() * 2); }

// The exception table, for the one exception class that these tests throw.
struct vtabula_exception { void* handle; const char *type_name, *what; };
static void caught(vtabula_exception* error, int code) { *error = {new Failure{code}, "Failure", "it failed"}; }
extern "C" void released(int code);
struct vtabula_exceptions {
  void (*attempt)(vtabula_exception*, void (*)(void*), void*);
  void (*create)(vtabula_exception*, const char*);
  void (*rethrow)(void*);
  void (*release)(void*);
  const void* (*cast)(void*, const char*);
};
extern "C" const vtabula_exceptions test_exceptions;
const vtabula_exceptions test_exceptions = {
    [](vtabula_exception* error, void (*body)(void*), void* data) {
      try { body(data); } catch (const Failure& failure) { caught(error, failure.code); }
    },
    [](vtabula_exception* error, const char* what) { caught(error, what[0]); },
    [](void* handle) {
      Failure failure = *static_cast<Failure*>(handle);
      delete static_cast<Failure*>(handle);
      throw failure;
    },
    [](void* handle) {
      released(static_cast<Failure*>(handle)->code);
      delete static_cast<Failure*>(handle);
    },
    [](void* handle, const char* name) -> const void* { return name[0] == 'F' ? handle : nullptr; },
};

SHIM void anchor_new(Anchor* place, int value) { ::new (place) Anchor(value); }
SHIM void anchor_copy(Anchor* place, const Anchor& other) { ::new (place) Anchor(other); }
SHIM void anchor_drop(Anchor* anchor) { anchor->~Anchor(); }
SHIM int anchor_get(const Anchor* anchor) { return anchor->get(); }
SHIM void mixer_new(Mixer* place) { ::new (place) Mixer; }
SHIM void mixer_checked(vtabula_exception* error, Mixer* place, int code) {
  try { Mixer().risky(code); ::new (place) Mixer; } catch (const Failure& failure) { caught(error, failure.code); }
}
SHIM void risky_shim(vtabula_exception* error, int* result, Mixer& mixer, int code) {
  try { *result = mixer.risky(code); } catch (const Failure& failure) { caught(error, failure.code); }
}
SHIM void point_scale(Point* point, float by) { *point = {point->x * by, point->y * by}; }

SHIM float call_swap(Mixer& mixer) { Point point = mixer.swap({1, 2}); return point.x * 10 + point.y; }
SHIM long long call_spread(Mixer& mixer) {
  Triple triple = mixer.spread(1, {10, 200, 3000}, 40000);
  return triple.a + triple.b + triple.c;
}
SHIM int call_add(Mixer& mixer) { return mixer.add(1, Anchor(20), 300, 4000).get(); }
SHIM int call_risky(Mixer& mixer, int code) {
  try { return mixer.risky_anchor(code).get(); } catch (const Failure& failure) { return -failure.code; }
}
SHIM void throw_unannounced() { throw Failure{5}; }
SHIM int catch_around(void (*callback)()) {
  try { callback(); return 0; } catch (const Failure& failure) { return failure.code; }
}
SHIM void swallow(Mixer& mixer) { try { mixer.risky(0); } catch (...) {} }
