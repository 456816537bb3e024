// The values that an integer of some width can have, as an arc of the circle that wrapping makes of them:
//
//     start, start + step, …, start + span      (all modulo 2^width)
//
// An arc has no sign. {-2, -1, 0, 1} is one short arc, which reads as a range only if it is taken as signed.
#pragma once

#include <cstdint>

namespace muster::races {

struct Arc {
    uint64_t start = 0;
    uint64_t span = 0; ///< A multiple of `step`.
    uint64_t step = 0; ///< 0 if there is one value.
    uint32_t width = 32;

    static Arc of(uint64_t value, uint32_t width);
    /// From `low` up to `high`, through zero if need be.
    static Arc between(uint64_t low, uint64_t high, uint32_t width);
    static Arc all(uint32_t width);

    uint64_t mask() const;
    /// Whether it passes from the largest unsigned value to 0.
    bool wraps() const { return span > mask() - start; }
    /// Bounds, for the values taken as unsigned.
    uint64_t low() const { return wraps() ? 0 : start; }
    uint64_t high() const { return wraps() ? mask() : start + span; }
    bool isNonNegative() const { return high() <= mask() / 2; }
    /// The largest power of two that divides every difference of two values; 0 if there is one value.
    uint64_t grain() const { return step & (0 - step); }

    bool contains(uint64_t value) const;
    bool contains(const Arc& other) const;

    Arc plus(uint64_t offset) const;
    Arc plus(const Arc& other) const;
    Arc times(uint64_t factor) const;
    /// A short arc that contains both.
    Arc hull(const Arc& other) const;
};

} // namespace muster::races
