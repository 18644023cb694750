// The C++ side of the `#[cpp]` options `string` and `vector`. The namespace holds the version of the
// contract with Rust.
#ifndef VTABULA_STANDARD_1
#define VTABULA_STANDARD_1

#include <cstddef>
#include <new>
#include <string>
#include <utility>
#include <vector>

namespace vtabula_1 {

struct container_functions {
  void (*create)(void* place, const void* start, const void* end);
  void (*copy)(void* place, const void* other);
  void (*move)(void* place, void* other);
  void (*destroy)(void* self);
  void (*assign)(void* self, const void* other);
  void (*clear)(void* self);
  // Moves from the elements.
  void (*append)(void* self, void* start, std::size_t count);
  std::size_t (*size)(const void* self);
  const void* (*data)(const void* self);
  // Null past the end.
  const void* (*get)(const void* self, std::size_t index);
};

template <class Traits, class Allocator>
void append_to(std::basic_string<char, Traits, Allocator>& self, char* start, std::size_t count) {
  self.append(start, count);
}
template <class T, class Allocator> void append_to(std::vector<T, Allocator>& self, T* start, std::size_t count) {
  for (T* element = start; element != start + count; ++element) self.push_back(std::move(*element));
}

template <class C> struct container {
  using T = typename C::value_type;
  static C& at(const void* address) { return *static_cast<C*>(const_cast<void*>(address)); }

  static void create(void* place, const void* start, const void* end) {
    ::new (place) C(static_cast<const T*>(start), static_cast<const T*>(end));
  }
  static void copy(void* place, const void* other) { ::new (place) C(at(other)); }
  static void move(void* place, void* other) { ::new (place) C(std::move(at(other))); }
  static void destroy(void* self) { at(self).~C(); }
  static void assign(void* self, const void* other) { at(self) = at(other); }
  static void clear(void* self) { at(self).clear(); }
  static void append(void* self, void* start, std::size_t count) {
    append_to(at(self), static_cast<T*>(start), count);
  }
  static std::size_t size(const void* self) { return at(self).size(); }
  static const void* data(const void* self) { return static_cast<const C&>(at(self)).data(); }
  static const void* get(const void* self, std::size_t index) {
    return index < size(self) ? static_cast<const T*>(data(self)) + index : nullptr;
  }

  static constexpr container_functions functions() {
    return {create, copy, move, destroy, assign, clear, append, size, data, get};
  }
};

}  // namespace vtabula_1

// Several files may define one symbol, and the linker keeps any of them.
#ifdef _MSC_VER
#define VTABULA_ONE_OF_MANY __declspec(selectany)
#else
#define VTABULA_ONE_OF_MANY __attribute__((weak))
#endif

// VTABULA_VECTOR(symbol, std::vector<T>);
#define VTABULA_VECTOR(symbol, ...)                                                               \
  extern "C" VTABULA_ONE_OF_MANY const ::vtabula_1::container_functions symbol =                  \
      ::vtabula_1::container<__VA_ARGS__>::functions()

// VTABULA_STRING(symbol, std::string);
#define VTABULA_STRING(symbol, ...) VTABULA_VECTOR(symbol, __VA_ARGS__)

#endif
