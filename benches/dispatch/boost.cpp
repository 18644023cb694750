// The types of shapes.rs in a Boost.PolyCollection, open and with every type named.
#include <boost/poly_collection/algorithm.hpp>
#include <boost/poly_collection/base_collection.hpp>
#include <cmath>
#include <cstdint>
#include <utility>

namespace {

struct Shape {
  virtual ~Shape() = default;
  virtual void grow(float by) = 0;
  virtual float area() const = 0;
  virtual float energy() const = 0;
};

template <int Kind> struct Body final : Shape {
  static constexpr int size = Kind % 4 + 1;
  static constexpr float scale = 0.5f + Kind / 1024.0f;
  float fields[size];

  explicit Body(float seed) {
    for (int i = 0; i < size; i++) fields[i] = seed + i;
  }
  void grow(float by) override {
    for (float &field : fields) field = field * scale + by;
  }
  float area() const override { return fields[0] * fields[size - 1] * scale; }
  float energy() const override {
    float x = fields[0];
    for (int i = 0; i < 8; i++) x = std::log(x * scale + 2.0f);
    return x;
  }
};

using Collection = boost::base_collection<Shape>;
// With 200 types, g++ had not finished this file after four minutes.
using AllKinds = std::make_integer_sequence<int, 8>;

template <int... Kinds>
void push(Collection &shapes, int kind, float seed, std::integer_sequence<int, Kinds...>) {
  (void)((kind == Kinds && (shapes.insert(Body<Kinds>(seed)), true)) || ...);
}

template <int... Kinds, class Visit>
void visit_named(Collection &shapes, Visit visit, std::integer_sequence<int, Kinds...>) {
  boost::poly_collection::for_each<Body<Kinds>...>(shapes.begin(), shapes.end(), visit);
}

template <class Visit> void visit_all(void *collection, bool is_named, Visit visit) {
  auto &shapes = *static_cast<Collection *>(collection);
  if (is_named) visit_named(shapes, visit, AllKinds());
  else boost::poly_collection::for_each(shapes.begin(), shapes.end(), visit);
}

} // namespace

extern "C" {
void *boost_new() { return new Collection; }
void boost_delete(void *shapes) { delete static_cast<Collection *>(shapes); }
void boost_push(void *shapes, uint8_t kind, float seed) {
  push(*static_cast<Collection *>(shapes), kind, seed, AllKinds());
}
void boost_grow(void *shapes, bool is_named, float by) {
  visit_all(shapes, is_named, [by](auto &shape) { shape.grow(by); });
}
void boost_areas(void *shapes, bool is_named, float *__restrict out) {
  visit_all(shapes, is_named, [&out](auto &shape) { *out++ = shape.area(); });
}
void boost_energies(void *shapes, bool is_named, float *__restrict out) {
  visit_all(shapes, is_named, [&out](auto &shape) { *out++ = shape.energy(); });
}
}
