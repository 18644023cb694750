// The C++ twins of the Rust subclasses.
#include "classes.h"

#include <new>

template <class... Bases>
struct Times : Bases... {
  template <class... Arguments>
  explicit Times(int64_t factor, Arguments... arguments) : Bases(arguments...)..., factor(factor) {}
  int64_t scale(int64_t value) const override { return value * factor; }
  int64_t name() const { return factor; }
  int64_t factor;
};

extern "C" {
Scaler* new_interface(int64_t factor) { return new Times<Scaler>(factor); }
Scaler* new_second_base(int64_t factor) { return new Times<Named, Scaler>(factor); }
Scaler* new_widget(int64_t factor) { return new Times<Widget>(factor, 1); }

void widget_new(Widget* place, int64_t id) { new (place) Widget(id); }
void widget_drop(Widget* widget) { widget->Widget::~Widget(); }
}
