// libstdc++'s own strings, vectors, maps and functions.
#include <complex>
#include <deque>
#include <functional>
#include <map>
#include <memory_resource>
#include <optional>

#include "prelude.h"
#include "vtabula/calls.h"
#include "vtabula/standard.h"

VTABULA_STRING(vtabula_1_libstdcxx_string, std::string);
VTABULA_VECTOR(vtabula_1_libstdcxx_vector_4, std::vector<int>);
VTABULA_VECTOR(vtabula_1_libstdcxx_vector_string, std::vector<std::string>);
VTABULA_STRING(pooled_string, std::pmr::string);

SHIM void words(void* place) {
  ::new (place) std::vector<std::string>{"one", "a word that is too long for the buffer"};
}

struct Label : std::string {
  Label() : std::string("label") {}
  virtual ~Label() = default;
  virtual std::optional<std::string> find(std::optional<int> at, std::complex<float>) { return substr(*at); }
  std::vector<int> marks{1, 2};
};
VTABULA_BRIDGE(label_find, , std::optional<std::string>(std::optional<int>, std::complex<float>));
SHIM void label_new(void* place) { ::new (place) Label; }
SHIM void label_call(void* place, Label& label) { ::new (place) std::string(*label.find(2, {1, 3})); }
SHIM int optional_get(const std::optional<int>& number) { return *number; }
SHIM float complex_imaginary(const std::complex<float>& number) { return number.imag(); }
SHIM void some_text(void* place, std::string& text) { ::new (place) std::optional<std::string>(std::move(text)); }
SHIM void some_text_drop(std::optional<std::string>* text) { text->~optional(); }

using Filter = std::function<std::string(const std::string&, std::string)>;
VTABULA_CLOSURE(filter_from_fn, Filter, std::string(const std::string&, std::string));
SHIM void filter_drop(Filter* filter) { filter->~Filter(); }
SHIM void filter_call(void* place, const Filter& filter) { ::new (place) std::string(Filter(filter)("a", "b")); }

struct Index {
  auto begin() const { return map.begin(); }
  auto end() const { return map.end(); }
  std::map<std::string, int> map{{"b", 2}, {"a", 1}};
};
SHIM void index_new(void* place) { ::new (place) Index; }
SHIM void index_drop(Index* index) { index->~Index(); }
VTABULA_RANGE(index_iter, vtabula_1::key_and_value(const Index&));

using Queue = std::deque<short>;
SHIM void queue_new(void* place, std::size_t length) { ::new (place) Queue(length, 3); }
SHIM void queue_drop(Queue* queue) { queue->~Queue(); }
VTABULA_RANGE(queue_iter, short(const Queue&));

struct Spot { int x, y; };
using Spots = std::vector<Spot>;
SHIM void spots_from_range(void* place, const Spot* start, const Spot* end) { ::new (place) Spots(start, end); }
SHIM void spots_drop(Spots* spots) { spots->~Spots(); }
SHIM std::size_t spots_len(Spots& spots) { return spots.size(); }
SHIM Spot* spots_data(Spots& spots) { return spots.data(); }
struct Backwards : Spots {
  auto begin() { return rbegin(); }
  auto end() { return rend(); }
};
VTABULA_RANGE(spots_iter, Spot&(Spots&));
VTABULA_RANGE(spots_backwards, Spot(Backwards&));
