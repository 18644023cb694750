#include <cstddef>
#include <memory>
#include <vector>

// Adds a line to the transcript, which Rust keeps.
extern "C" void say(const char* line);

// A base with a default, a constructor that makes a virtual call, and a `final` class.
struct Animal {
  Animal() { speak(); }
  virtual ~Animal() { speak(); }
  virtual void speak() const { say("..."); }
};

struct Dog final : Animal {
  void speak() const override;
};

void Dog::speak() const { say("Woof"); }

// An interface, and a container of its implementations.
struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

struct Circle : Shape {
  explicit Circle(double radius) : radius(radius) {}
  double area() const override { return 3.14159 * radius * radius; }
  double radius;
};

struct Drawing {
  void add(std::unique_ptr<Shape> shape);
  double area() const;
  std::vector<std::unique_ptr<Shape>> shapes;
};

void Drawing::add(std::unique_ptr<Shape> shape) { shapes.push_back(std::move(shape)); }

double Drawing::area() const {
  double sum = 0;
  for (const auto& shape : shapes) sum += shape->area();
  return sum;
}

// The non-virtual interface.
class Report {
 public:
  virtual ~Report() = default;
  void print() const;

 private:
  virtual void body() const = 0;
  virtual void footer() const { say("(end)"); }
};

void Report::print() const {
  say("Report");
  body();
  footer();
}

// The missing virtual destructor.
struct Careless {
  virtual void work() const = 0;
};

// What a vptr costs.
struct One {
  virtual void only() {}
  int value;
};

#define FIVE(name) \
  virtual void name##0() {} virtual void name##1() {} virtual void name##2() {} \
  virtual void name##3() {} virtual void name##4() {}

struct Fifty {
  FIVE(a) FIVE(b) FIVE(c) FIVE(d) FIVE(e) FIVE(f) FIVE(g) FIVE(h) FIVE(i) FIVE(j)
  int value;
};

struct TwoBases : Shape, Careless {};

struct BlankReport : Report {
  void body() const override {}
};

extern "C" {
void animal_new(Animal* place) { new (place) Animal; }
void dog_new(Dog* place) { new (place) Dog; }
void make_speak(const Animal& animal) { animal.speak(); }
void circle_new(Circle* place, double radius) { new (place) Circle(radius); }
void drawing_new(Drawing* place) { new (place) Drawing; }
void drawing_drop(Drawing* drawing) { drawing->~Drawing(); }
void report_new(Report* place) { new (place) BlankReport; }
void report_drop(Report* report) { report->Report::~Report(); }
void put_to_work(const Careless& worker) { worker.work(); }
size_t size_of_one() { return sizeof(One); }
size_t size_of_fifty() { return sizeof(Fifty); }
size_t size_of_two_bases() { return sizeof(TwoBases); }
}
