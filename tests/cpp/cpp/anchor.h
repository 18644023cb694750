#pragma once
#include "prelude.h"

// Points into itself, as libstdc++'s string does, so it notices being moved by its bytes.
struct Anchor {
  explicit Anchor(int value) : self(this), value(value) { note("Anchor()"); }
  Anchor(const Anchor& other) : Anchor(other.get()) {}
  ~Anchor() { note(self == this ? "~Anchor()" : "~Anchor() after a move"); }
  int get() const { return self == this ? value : -1; }
  const Anchor* self;
  int value;
};

struct Failure { int code; };

// Passed as std::unique_ptr is.
template <class T>
struct Unique {
  explicit Unique(T* held) : held(held) {}
  Unique(Unique&& other) : held(other.held) { other.held = nullptr; }
  ~Unique() { delete held; }
  T* held;
};
