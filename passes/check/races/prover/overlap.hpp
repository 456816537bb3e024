// Whether two invocations can touch the same bytes, when their addresses aren't plain numbers.
#pragma once

#include "passes/check/races/prover/feasibility.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace muster::races {

/// An index that isn't known. It is in bounds, so the address has no wrapping to allow for.
struct OpenIndex {
    Term index;
    int64_t stride; ///< In bytes.
    int64_t low;    ///< Of the index, by its array's length and by the tests on the way.
    int64_t high;

    bool operator==(const OpenIndex&) const = default;
};

/// The bytes from `offset` plus each index times its stride.
struct Footprint {
    int64_t offset = 0;
    int64_t size = 0;
    std::span<const OpenIndex> indices{};

    int64_t begin() const;
    int64_t end() const;
};

/// What the inputs must be for two footprints to overlap: both of these, where they are known.
using Overlap = std::array<std::optional<Constraint>, 2>;

/// `a` and `b` are of two different lanes, and b's private unknowns are twins. Nothing is a proof that they are apart.
std::optional<Overlap> findOverlap(Terms& terms, const Footprint& a, const Footprint& b);

} // namespace muster::races
