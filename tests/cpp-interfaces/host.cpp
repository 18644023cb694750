// Loads the Rust plugin named on the command line, and uses it as it would any other.
#include <dlfcn.h>

#include <cassert>
#include <cstddef>
#include <memory>

namespace host {
struct Object { virtual ~Object() = default; };
struct Filter : virtual Object { virtual float apply(float sample) const = 0; };
struct Versioned : virtual Object { virtual int version() const = 0; };
struct Editor : virtual Object { virtual void open() = 0; };
}

int main(int, char** arguments) {
  void* plugin = dlopen(arguments[1], RTLD_NOW);
  assert(plugin);
  auto create = reinterpret_cast<host::Filter* (*)()>(dlsym(plugin, "create_filter"));
  auto drops = reinterpret_cast<size_t (*)()>(dlsym(plugin, "drops"));

  std::unique_ptr<host::Object> object(create());
  assert(dynamic_cast<host::Filter&>(*object).apply(1.5f) == 3.0f);
  assert(dynamic_cast<host::Versioned&>(*object).version() == 3);
  assert(!dynamic_cast<host::Editor*>(object.get()));
  object.reset();
  assert(drops() == 1);
}
