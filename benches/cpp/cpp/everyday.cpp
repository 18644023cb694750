// The support code of closures, ranges and bridges, and the C++ twins of their Rust sides.
#include "everyday.h"

#include <numeric>

#include "vtabula/calls.h"

VTABULA_CLOSURE(function_from_fn, Function, int64_t(int64_t));
VTABULA_RANGE(list_iter, const int64_t&(const List&));
VTABULA_RANGE(array_iter, int64_t(const Array&));
VTABULA_BRIDGE(finder_find, , int64_t(std::optional<int64_t>));

struct TimesFinder : Finder {
  explicit TimesFinder(int64_t factor) : factor(factor) {}
  int64_t find(std::optional<int64_t> hint) const override { return *hint * factor; }
  int64_t factor;
};

bool step(List::const_iterator& at, const List::const_iterator& end, const int64_t*& item) {
  if (++at == end) return false;
  return item = &*at, true;
}

extern "C" {
void function_lambda(void* place, int64_t factor) {
  new (place) Function([factor](int64_t value) { return value * factor; });
}
void function_drop(Function* function) { function->~Function(); }

void list_new(void* place, int64_t length) {
  List& list = *new (place) List(length);
  std::iota(list.begin(), list.end(), 0);
}
void list_drop(List* list) { list->~List(); }

void array_new(void* place, int64_t length) {
  Array& array = *new (place) Array(length);
  std::iota(array.begin(), array.end(), 0);
}
void array_drop(Array* array) { array->~Array(); }

Finder* new_finder(int64_t factor) { return new TimesFinder(factor); }
}
