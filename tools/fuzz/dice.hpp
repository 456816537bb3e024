#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace muster::random {

/// SplitMix64. The standard library's distributions differ between platforms.
class Dice {
public:
    explicit Dice(uint64_t seed) : state(seed) {}

    uint64_t bits() {
        uint64_t z = state += 0x9e3779b97f4a7c15;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        return z ^ (z >> 31);
    }
    unsigned below(size_t limit) { return static_cast<unsigned>(bits() % limit); }
    unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }
    bool percent(unsigned chance) { return below(100) < chance; }
    template <class List>
    auto& pick(List& list) {
        return list[below(std::size(list))];
    }
    template <class T>
    T oneOf(std::initializer_list<T> list) {
        return list.begin()[below(list.size())];
    }

private:
    uint64_t state;
};

} // namespace muster::random
