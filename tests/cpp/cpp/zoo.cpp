// Inheritance of every kind, casts, and the order of construction and destruction.
#include "prelude.h"

namespace zoo {

struct Animal {
  explicit Animal(int age);
  virtual ~Animal();
  virtual int legs() const = 0;
  virtual const char* kind() const;
  virtual int eat(int grams);
  virtual int eat(double kilograms);
  int birthday();
  static int oldest();
  int age;
  char tag = 'a';

 private:
  virtual int aged(int years) { return years + 1; }
};

class Pet {
 public:
  Pet() { note("Pet()"); }
  virtual ~Pet() { note("~Pet()"); }
  virtual int cuteness() const { return charm; }
  virtual Pet* self() { return this; }
  int charm = 7;
};

struct Dog : Animal, Pet {
  Dog() : Animal(3) {}
  ~Dog() override { note("~Dog()"); }
  int legs() const override { return 4; }
  int cuteness() const final;
  Dog* self() override { return this; }
  short tricks = 2;
};

struct Cat : Animal {
  Cat() : Animal(9) {}
  int legs() const override { return 4; }
  char lives = 9;  // In Animal's tail padding, on Itanium.
};

Animal::Animal(int age) : age(age) { note("Animal()"); note(kind()); }
Animal::~Animal() { note(kind()); note("~Animal()"); }
const char* Animal::kind() const { return "animal"; }
int Animal::eat(int grams) { return grams; }
int Animal::eat(double kilograms) { return int(kilograms * 1000); }
int Animal::birthday() { return age = aged(age); }
int Animal::oldest() { return 507; }
int Dog::cuteness() const { return charm * tricks; }

struct Node {
  virtual ~Node() { note("~Node()"); }
  virtual int id() const { return value; }
  int value = 1;
};
struct Left : virtual Node {
  virtual int left() const { return id() + 10; }
  int l = 2;
};
struct Right : virtual Node {
  int id() const override { return value + r; }
  int r = 4;
};
struct Diamond : Left, Right {
  Diamond();
  int d = 8;
};
Diamond::Diamond() {}

struct Listener {
  virtual int heard(int volume) = 0;
};

struct Counted {
  virtual void release() = 0;
};

struct Pooled {
  virtual ~Pooled() {}
  static void* operator new(size_t size) { note("Pooled::new"); return ::operator new(size); }
  static void operator delete(void* memory) { note("Pooled::delete"); ::operator delete(memory); }
};

// Its allocator hides that of its base, even where that base comes first.
struct Arena : virtual Pooled {
  static void* operator new(size_t size) { note("Arena::new"); return ::operator new(size); }
  static void operator delete(void* memory) { note("Arena::delete"); ::operator delete(memory); }
};
struct Tenant : virtual Pooled, Arena {};

struct Shared {
  virtual void release() { if (--count == 0) delete this; }
  virtual ~Shared() { note("~Shared()"); }
  int count = 2;
};

struct Collar { int number = 42; };

struct AbstractAnimal : Animal {
  using Animal::Animal;
  int legs() const override { return -1; }
};

}  // namespace zoo

using namespace zoo;

SHIM void animal_new(Animal* place, int age) { ::new (place) AbstractAnimal(age); }
SHIM void animal_drop(Animal* animal) { animal->Animal::~Animal(); }
SHIM void collar_new(Collar* place) { ::new (place) Collar; }
// It fills the padding too, as zero-initialization or a copy may.
SHIM void pet_new(Pet* place) {
  for (size_t at = 0; at < sizeof(Pet); at++) reinterpret_cast<volatile char*>(place)[at] = 0;
  ::new (place) Pet;
}
SHIM void dog_new(Dog* place) { ::new (place) Dog; }
SHIM void pooled_new(Pooled* place) { ::new (place) Pooled; }
SHIM void* pooled_allocate(size_t size, size_t) { return Pooled::operator new(size); }
SHIM void pooled_free(void* memory, size_t, size_t) { Pooled::operator delete(memory); }

SHIM Animal* make_dog() { return new Dog; }
SHIM Animal* make_cat() { return new Cat; }
SHIM Node* make_diamond() { return new Diamond; }
SHIM int count_legs(const Animal& animal) { return animal.legs(); }
SHIM int feed(Animal& animal) { return animal.eat(5) + animal.eat(0.5); }
SHIM int admire(const Pet& pet) { return pet.cuteness(); }
SHIM Pet* self_of(Pet& pet) { return pet.self(); }
SHIM int identify(const Node& node) { return node.id(); }
SHIM int shout(Listener& listener) { return listener.heard(11); }
SHIM void release(Counted* counted) { counted->release(); }
SHIM void delete_animal(Animal* animal) { delete animal; }
SHIM void delete_pet(Pet* pet) { delete pet; }
SHIM void delete_node(Node* node) { delete node; }
SHIM void delete_pooled(Pooled* pooled) { delete pooled; }
SHIM void destroy_then_free(Pet* pet) {
  void* memory = dynamic_cast<void*>(pet);
  pet->~Pet();
  ::operator delete(memory);
}
SHIM Pet* as_pet(Animal& animal) { return dynamic_cast<Pet*>(&animal); }
SHIM Dog* as_dog(Pet& pet) { return dynamic_cast<Dog*>(&pet); }
SHIM Listener* as_listener(Pet& pet) { return dynamic_cast<Listener*>(&pet); }
SHIM Right* as_right(Node& node) { return dynamic_cast<Right*>(&node); }
SHIM void* as_void(Pet& pet) { return dynamic_cast<void*>(&pet); }
SHIM const char* type_of(Pet& pet) { return raw_name(typeid(pet)); }
SHIM void tenant_new(Tenant* place) { ::new (place) Tenant; }
SHIM void* arena_allocate(size_t size, size_t) { return Arena::operator new(size); }
SHIM void arena_free(void* memory, size_t, size_t) { Arena::operator delete(memory); }
SHIM void shared_new(Shared* place) { ::new (place) Shared; }


// Compilers differ on whether plain `operator new` aligns it: clang's does not on 32-bit x86.
struct alignas(16) Vector { virtual ~Vector() {} };
SHIM void vector_new(Vector* place) { ::new (place) Vector; }
SHIM void delete_vector(Vector* vector) { delete vector; }
#if defined(__i386__) && defined(__clang__)
extern "C" void *aligned_alloc(size_t, size_t) noexcept, free(void*) noexcept;
static thread_local int aligned_objects;
void* operator new(size_t size, std::align_val_t align) { return aligned_objects++, aligned_alloc(size_t(align), size); }
void operator delete(void* memory, std::align_val_t) noexcept { aligned_objects--, free(memory); }
SHIM int unmatched_aligned_allocations() { return aligned_objects; }
#else
SHIM int unmatched_aligned_allocations() { return 0; }
#endif

namespace { struct Hidden : Pet {}; }
SHIM Pet* make_hidden() { return new Hidden; }
