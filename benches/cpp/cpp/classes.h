#pragma once
#include <cstdint>

struct Scaler {
  virtual ~Scaler() = default;
  virtual int64_t scale(int64_t value) const = 0;
};

struct Named {
  virtual ~Named() = default;
  virtual int64_t name() const = 0;
};

struct Widget : Scaler {
  explicit Widget(int64_t id) : id(id) {}
  int64_t scale(int64_t) const override { return id; }
  int64_t id;
};
