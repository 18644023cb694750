#include "classes.h"
#include "everyday.h"

extern "C" int64_t measured_cpp_calls(const Scaler& scaler, int64_t turns) {
  int64_t sum = 0;
  for (int64_t turn = 0; turn < turns; turn++) sum += scaler.scale(turn);
  return sum;
}

extern "C" void measured_new_and_delete(Scaler* (*make)(int64_t), int64_t turns) {
  for (int64_t turn = 0; turn < turns; turn++) delete make(turn);
}

extern "C" int64_t measured_cpp_casts(const Scaler& scaler, int64_t turns) {
  const Scaler* volatile source = &scaler;
  int64_t found = 0;
  for (int64_t turn = 0; turn < turns; turn++) {
    found += dynamic_cast<const Named*>(source) != nullptr;
    found += dynamic_cast<const Widget*>(source) != nullptr;
  }
  return found;
}

extern "C" int64_t measured_function_calls(const Function& function, int64_t turns) {
  int64_t sum = 0;
  for (int64_t turn = 0; turn < turns; turn++) sum += function(turn);
  return sum;
}

extern "C" int64_t measured_finder_calls(const Finder& finder, int64_t turns) {
  int64_t sum = 0;
  for (int64_t turn = 0; turn < turns; turn++) sum += finder.find(turn);
  return sum;
}

extern "C" int64_t measured_cpp_walk(const List& list) {
  int64_t sum = 0;
  for (int64_t item : list) sum += item;
  return sum;
}

extern "C" int64_t measured_cpp_walk_by_calls(const List& list) {
  auto at = list.begin(), end = list.end();
  const int64_t* item = &*at;
  int64_t sum = 0;
  do sum += *item; while (step(at, end, item));
  return sum;
}

extern "C" int64_t measured_cpp_visit(const Array& array, void (*visit)(int64_t&, int64_t)) {
  int64_t sum = 0;
  for (int64_t item : array) visit(sum, item);
  return sum;
}
