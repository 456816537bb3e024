// Integers as affine sums: a constant plus multiples of symbols, computed without wrapping.
#pragma once

#include "passes/analysis/integers/range.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace muster::analysis {

constexpr int64_t wordValues = int64_t{1} << 32;
/// The values that 32 bits stand for.
constexpr Range wordRange(bool isSigned) {
    return isSigned ? Range{-wordValues / 2, wordValues / 2 - 1} : Range{0, wordValues - 1};
}

struct Addend {
    uint32_t symbol;
    int64_t factor;

    auto operator<=>(const Addend&) const = default;
};

/// A value equals its sum modulo 2^32, or modulo 2^64 if the sum is wide.
class Sum {
public:
    Sum() = default;
    explicit Sum(int64_t value) : constant(value), range{value, value} {}
    Sum(uint32_t symbol, Range values) : range(values), list{Addend{symbol, 1}}, count(1) {}

    /// Ordered by symbol, and none with the factor 0.
    std::span<const Addend> addends() const { return {list.data(), count}; }
    bool isConstant() const { return count == 0; }
    bool hasAddendsOf(const Sum& other) const;

    /// This plus `factor` times `other`; nothing if it gets too long or too large.
    std::optional<Sum> plus(const Sum& other, int64_t factor = 1) const;
    /// The sum that is the value itself, read as signed or unsigned; nothing if it may wrap.
    std::optional<Sum> exactly(bool isSigned) const;

    int64_t constant = 0;
    Range range{0, 0}; ///< Of the sum, which may lie outside what the value can hold.
    bool isWide = false;

private:
    std::array<Addend, 8> list{};
    size_t count = 0;
};

/// The values that a sum's bits may have, read as signed or unsigned.
Range valuesOf(const Sum& sum, bool isSigned);

} // namespace muster::analysis
