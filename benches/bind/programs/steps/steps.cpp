#include "steps.h"

Data::Data(unsigned count) : items(count), list(count) {
  for (unsigned at = 0; at < count; ++at) numbers.push_back(at), items[at].weight = at, map[at] = at;
  unsigned weight = 0;
  for (Item& item : list) item.weight = weight++;
}

Step step_in_cpp(unsigned factor) {
  return [factor](unsigned hash) { return hash * factor + 1; };
}

unsigned measured_cpp_calls(const Step& step, unsigned count) {
  unsigned hash = 0;
  while (count--) hash = step(hash);
  return hash;
}

template <class Range, class Weigh> static unsigned hash_of(const Range& range, Weigh weigh) {
  unsigned hash = 0;
  for (auto& item : range) hash = hash * 33 ^ weigh(item);
  return hash;
}

static constexpr auto weight = [](const Item& item) { return item.weight; };
unsigned measured_cpp_numbers(const Data& data) { return hash_of(data.numbers, [](unsigned n) { return n; }); }
unsigned measured_cpp_items(const Data& data) { return hash_of(data.items, weight); }
unsigned measured_cpp_list(const Data& data) { return hash_of(data.list, weight); }
unsigned measured_cpp_map(const Data& data) { return hash_of(data.map, [](auto& entry) { return entry.second; }); }
