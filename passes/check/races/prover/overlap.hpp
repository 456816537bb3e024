// Whether two invocations can touch the same bytes, when their addresses aren't plain numbers.
#pragma once

#include "passes/check/races/prover/terms.hpp"

#include <cstdint>
#include <span>

namespace muster::races {

/// An index that isn't known. It is in bounds, so the address has no wrapping to allow for.
struct OpenIndex {
    Term index;
    int64_t stride; ///< In bytes.
    int64_t low;    ///< Of the index, by its array's length and by the tests on the way.
    int64_t high;
};

/// The bytes from `offset` plus each index times its stride.
struct Footprint {
    int64_t offset = 0;
    int64_t size = 0;
    std::span<const OpenIndex> indices{};

    int64_t begin() const;
    int64_t end() const;
};

/// `a` and `b` are of two different lanes. `condition` is that under which both accesses happen, with twins for b's
/// private predicates. False is a proof; true only says that none was found.
bool mayOverlap(Terms& terms, Budget& budget, const Footprint& a, const Footprint& b, Guard condition);

} // namespace muster::races
