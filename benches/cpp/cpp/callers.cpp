#include "classes.h"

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
