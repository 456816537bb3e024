// Integers as sums of multiples of symbols, without wrapping.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace muster::analysis {

/// Both ends belong to it. They saturate, so a range that reaches `limit` is unbounded.
struct Range {
    static constexpr int64_t limit = int64_t{1} << 60;
    int64_t low = -limit;
    int64_t high = limit;

    bool isSingle() const { return low == high; }
    bool isWithin(Range other) const { return other.low <= low && high <= other.high; }
    bool isApartFrom(Range other) const { return high < other.low || other.high < low; }
};
Range operator+(Range a, Range b);
Range operator*(Range a, Range b);
inline Range intersect(Range a, Range b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }
inline Range unite(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

constexpr int64_t wordValues = int64_t{1} << 32;
/// The values that 32 bits stand for.
constexpr Range wordRange(bool isSigned) {
    return isSigned ? Range{-wordValues / 2, wordValues / 2 - 1} : Range{0, wordValues - 1};
}
constexpr int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

struct Term {
    uint32_t symbol;
    int64_t factor;

    auto operator<=>(const Term&) const = default;
};

/// A 32-bit value equals its sum modulo 2^32.
class Sum {
public:
    Sum() = default;
    explicit Sum(int64_t value) : constant(value), range{value, value} {}
    Sum(uint32_t symbol, Range values) : range(values), list{Term{symbol, 1}}, count(1) {}

    /// Ordered by symbol, and none with the factor 0.
    std::span<const Term> terms() const { return {list.data(), count}; }
    bool isConstant() const { return count == 0; }
    bool hasTermsOf(const Sum& other) const;

    /// This plus `factor` times `other`; nothing if it gets too long or too large.
    std::optional<Sum> plus(const Sum& other, int64_t factor = 1) const;
    /// The sum that is the value itself, read as signed or unsigned; nothing if it may wrap.
    std::optional<Sum> exactly(bool isSigned) const;

    int64_t constant = 0;
    Range range{0, 0};

private:
    std::array<Term, 8> list{};
    size_t count = 0;
};

/// The values that a sum's 32 bits may have, read as signed or unsigned.
Range valuesOf(const Sum& sum, bool isSigned);

} // namespace muster::analysis
