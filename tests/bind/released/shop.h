// The header behind `shop.rs` and `shop.cpp`, which version 0.1.0 printed. Never regenerate them.
#pragma once
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace shop {

enum class Size : int { Small = 1, Large = 7 };
struct Price { int cents; float tax; };
struct SoldOut : std::runtime_error { SoldOut() : std::runtime_error("sold out") {} };

struct Named {
  virtual ~Named() = default;
  virtual std::string name() const { return "plain"; }
  int id = 3;
};

struct Item : virtual Named {
  virtual Price price(Size size) const = 0;
  virtual int take(int count) { if (count > 2) throw SoldOut(); return count; }
  virtual long double weight() { return 1; }
  std::string label(Size size = Size::Large) const { return name() + std::to_string(price(size).cents); }
};

struct Pooled {
  static inline int live = 0;
  static void* operator new(std::size_t size) { return ++live, ::operator new(size); }
  static void operator delete(void* object) { --live, ::operator delete(object); }
  virtual ~Pooled() = default;
};
struct Placed {
  static void* operator new(std::size_t) = delete;
  static void operator delete(void*) {}
  ~Placed() {}
};

inline std::unique_ptr<Named> make() { return std::make_unique<Named>(); }
inline std::vector<int> counts() { return {1, 2, 3}; }

}  // namespace shop
