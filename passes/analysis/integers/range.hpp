#pragma once

#include <algorithm>
#include <cstdint>

namespace muster::analysis {

/// The whole numbers from `low` to `high`, both included. By default, all of them.
struct Range {
    /// Arithmetic saturates here, so an end that reaches it is no bound.
    static constexpr int64_t limit = int64_t{1} << 60;
    int64_t low = INT64_MIN;
    int64_t high = INT64_MAX;

    static constexpr Range just(int64_t value) { return {value, value}; }
    static constexpr Range nothing() { return {1, 0}; }

    bool operator==(const Range&) const = default;
    bool isEmpty() const { return low > high; }
    bool isSingle() const { return low == high; }
    bool isBounded() const { return -limit < low && high < limit; }
    bool isWithin(Range other) const { return other.low <= low && high <= other.high; }
    bool isApartFrom(Range other) const { return high < other.low || other.high < low; }
};

/// Each holds every result of the operation on two members, as far as `limit`.
Range operator+(Range a, Range b);
Range operator*(Range a, Range b);
inline Range operator-(Range a, Range b) { return a + b * Range::just(-1); }

inline Range intersect(Range a, Range b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }
inline Range unite(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
/// Of the minimum of two members, and of their maximum.
inline Range lesser(Range a, Range b) { return {std::min(a.low, b.low), std::min(a.high, b.high)}; }
inline Range greater(Range a, Range b) { return {std::max(a.low, b.low), std::max(a.high, b.high)}; }

constexpr int64_t powerOfTwo(int64_t exponent) { return int64_t{1} << exponent; }
int64_t saturatedProduct(int64_t a, int64_t b);
/// For a positive divisor.
constexpr int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

// Machine integers. A range stands for its members modulo 2^width, so one range serves both signs, and sums wrap by
// themselves: with 8 bits, 250..260 is the same set as -6..4. Ranges of 64 bits never wrap; they are signed.

Range everything(uint32_t width);
/// The same set, in the form that the functions below expect.
Range wrapped(Range values, uint32_t width);
Range asSigned(Range values, uint32_t width);
/// For 64 bits, a `high` of INT64_MAX stands for no bound.
Range asUnsigned(Range values, uint32_t width);
inline Range withSign(Range values, uint32_t width, bool isSigned) {
    return isSigned ? asSigned(values, width) : asUnsigned(values, width);
}
/// The inverse of `asUnsigned`.
inline Range fromUnsigned(Range values) { return values.high == INT64_MAX ? Range{} : values; }
bool contains(Range values, int64_t value, uint32_t width);

/// Holds all that both hold; empty if they share nothing.
Range meet(Range a, Range b, uint32_t width);
/// Holds all that either holds, and is `a` itself if that does. Either may be empty.
Range join(Range a, Range b, uint32_t width);
/// Like `join`, but a bound that moves jumps to one of a few round numbers, so that loops settle.
Range widen(Range a, Range b, uint32_t width);

} // namespace muster::analysis
