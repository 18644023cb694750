#pragma once
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <vector>

using Function = std::function<int64_t(int64_t)>;
using List = std::list<int64_t>;
using Array = std::vector<int64_t>;

struct Finder {
  virtual ~Finder() = default;
  virtual int64_t find(std::optional<int64_t> hint) const = 0;
};

// One step of a loop, in a function that the loop cannot inline.
bool step(List::const_iterator& at, const List::const_iterator& end, const int64_t*& item);
