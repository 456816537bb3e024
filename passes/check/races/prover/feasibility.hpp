// Guards know their predicates only by number: to them `n < 4` and `n = 9` could both hold. This adds what the
// predicates say about the values of single bases.
#pragma once

#include "passes/check/races/prover/terms.hpp"

#include <cstdint>
#include <optional>
#include <utility>

namespace muster::races {

/// A base lies on an arc.
struct Constraint {
    uint32_t base = 0;
    bool isTwin = false; ///< It is about the other lane's value of a private base.
    Arc arc{};
};

/// False only if no input satisfies both. It tries the paths through the guard, and says yes if there are too many.
bool isFeasible(const Terms& terms, Budget& budget, Guard guard, std::optional<Constraint> given = {});

/// The least and the greatest value below `length` that an unsigned term can have where the guard holds. Nothing if it
/// can't be below `length`.
std::optional<std::pair<uint64_t, uint64_t>> boundsUnder(Terms& terms, Term term, Guard guard, uint64_t length);

} // namespace muster::races
