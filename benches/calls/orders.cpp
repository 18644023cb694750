// Calls one short method on many objects of three types. Usage: orders ORDER OBJECTS CALLS
// ORDER is `random`, `sorted`, or a pattern to repeat, such as `AABB`.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

struct Counter {
    virtual void step() = 0;
    unsigned value = 1;
};
template <unsigned Factor> struct Times : Counter {
    void step() override { value = value * Factor + 1; }
};

Counter *make(char type) {
    if (type == 'A') return new Times<3>;
    if (type == 'B') return new Times<5>;
    return new Times<9>;
}

[[gnu::noinline]] void step_all(const std::vector<Counter *> &counters) {
    for (Counter *counter : counters) counter->step();
}

int main(int count, char **arguments) {
    if (count != 4) return fputs("usage: orders ORDER OBJECTS CALLS\n", stderr), 2;
    const std::string order = arguments[1];
    const long objects = atol(arguments[2]), calls = atol(arguments[3]);

    std::mt19937 random;
    const bool is_pattern = order != "random" && order != "sorted";
    std::string types;
    for (long i = 0; i < objects; i++) types += is_pattern ? order[i % order.size()] : 'A' + random() % 3;
    if (order == "sorted") std::sort(types.begin(), types.end());

    std::vector<Counter *> counters;
    for (char type : types) counters.push_back(make(type));
    for (long round = 0; round < calls / objects; round++) step_all(counters);
    printf("%u\n", counters[0]->value);
}
