#pragma once
#include <functional>
#include <list>
#include <map>
#include <vector>

// Objects that Rust reaches only by address.
struct Item { unsigned weight; virtual ~Item() = default; };

struct Data {
  explicit Data(unsigned count);
  std::vector<unsigned> numbers;
  std::vector<Item> items;
  std::list<Item> list;
  std::map<unsigned, unsigned> map;
};

using Step = std::function<unsigned(unsigned)>;
Step step_in_cpp(unsigned factor);

extern "C" {
unsigned measured_cpp_calls(const Step& step, unsigned count);
unsigned measured_cpp_numbers(const Data& data);
unsigned measured_cpp_items(const Data& data);
unsigned measured_cpp_list(const Data& data);
unsigned measured_cpp_map(const Data& data);
}
