#include "passes/check/races/prover/arc.hpp"

#include "ir/types.hpp"

#include <algorithm>
#include <numeric>

namespace muster::races {
namespace {

/// What is left of an arc that has lapped the circle: only the low bits that no step changes are known.
Arc lapped(uint64_t start, uint64_t step, uint32_t width) {
    const uint64_t mask = widthMask(width);
    const uint64_t grain = step & (0 - step) & mask;
    if (grain == 0) return Arc::of(start, width);
    return {start & (grain - 1), mask - (grain - 1), grain, width};
}

/// The arc that starts where `first` does and goes on to the end of `second`.
Arc stretchOver(const Arc& first, const Arc& second) {
    const uint64_t distance = (second.start - first.start) & first.mask();
    const uint64_t step = std::gcd(std::gcd(first.step, second.step), distance);
    if (second.span > first.mask() - distance) return lapped(first.start, step, first.width);
    return {first.start, std::max(first.span, distance + second.span), step, first.width};
}

} // namespace

Arc Arc::of(uint64_t value, uint32_t width) { return {value & widthMask(width), 0, 0, width}; }

Arc Arc::between(uint64_t low, uint64_t high, uint32_t width) {
    const uint64_t span = (high - low) & widthMask(width);
    return {low & widthMask(width), span, span == 0 ? 0U : 1U, width};
}

Arc Arc::all(uint32_t width) { return between(0, widthMask(width), width); }

uint64_t Arc::mask() const { return widthMask(width); }

bool Arc::contains(uint64_t value) const {
    const uint64_t distance = (value - start) & mask();
    return distance <= span && (step == 0 || distance % step == 0);
}

bool Arc::contains(const Arc& other) const {
    if (!contains(other.start)) return false;
    if (other.span == 0) return true;
    if (step == 0 || other.step % step != 0) return false;
    const bool isWholeCircle = step == grain() && span == mask() - (step - 1);
    return isWholeCircle || other.span <= span - ((other.start - start) & mask());
}

Arc Arc::plus(uint64_t offset) const { return {(start + offset) & mask(), span, step, width}; }

Arc Arc::plus(const Arc& other) const {
    const uint64_t common = std::gcd(step, other.step);
    if (other.span > mask() - span) return lapped(start + other.start, common, width);
    return {(start + other.start) & mask(), span + other.span, common, width};
}

Arc Arc::times(uint64_t factor) const {
    factor &= mask();
    const bool isNegative = factor > mask() / 2;
    const uint64_t size = isNegative ? (0 - factor) & mask() : factor;
    if (size != 0 && span > mask() / size) return lapped(start * factor, step * size, width);
    return {((isNegative ? start + span : start) * factor) & mask(), span * size, step * size, width};
}

Arc Arc::hull(const Arc& other) const {
    const Arc forwards = stretchOver(*this, other);
    const Arc backwards = stretchOver(other, *this);
    return backwards.span < forwards.span ? backwards : forwards;
}

} // namespace muster::races
