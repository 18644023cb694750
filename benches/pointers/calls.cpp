// The loop of src/calls.rs, with C++ virtual calls.
#include <cstdint>
#include <cstdio>
#include <memory>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
  virtual uint64_t area() const = 0;
};

template <uint64_t Kind> struct Polygon : Shape {
  uint64_t side;
  explicit Polygon(uint64_t side) : side(side) {}
  uint64_t area() const override { return side + Kind; }
};

using Shapes = std::vector<std::unique_ptr<Shape>>;

extern "C" [[gnu::noinline]] uint64_t call_loop_cpp(const Shapes &shapes) {
  uint64_t total = 0;
  for (const auto &shape : shapes) total += shape->area();
  return total;
}

int main() {
  Shapes shapes;
  for (uint64_t number = 0; number < 1'000'000; ++number) {
    if ((number & 256) == 0) shapes.push_back(std::make_unique<Polygon<0>>(number));
    else shapes.push_back(std::make_unique<Polygon<1>>(number));
  }
  std::printf("%lu\n", call_loop_cpp(shapes));
}
