#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace muster::execute {

inline uint64_t mixIntoHash(uint64_t hash, uint64_t value) {
    constexpr uint64_t goldenRatio = 0x9E37'79B9'7F4A'7C15;
    hash = (hash ^ value) * goldenRatio;
    return hash ^ hash >> 29;
}

/// A hash of a sequence, to tell whether a state has been seen before.
struct Digest {
    void add(uint64_t number) { value = mixIntoHash(value + 1, number); }
    void add(std::span<const std::byte> bytes) {
        for (const std::byte byte : bytes) add(static_cast<uint64_t>(byte));
    }

    uint64_t value = 0;
};

} // namespace muster::execute
