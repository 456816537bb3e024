#pragma once

#include "passes/plan/conditions/terms.hpp"

namespace muster::plan {

/// The values that a term may have.
///
/// An integer of width w equals one of the numbers from `low` to `high` modulo 2^w, so one interval serves both signs
/// and sums wrap by themselves. A float, unless it is NaN, lies between the floats whose `floatKey`s these are.
struct Interval {
    int64_t low = INT64_MIN;
    int64_t high = INT64_MAX;

    bool operator==(const Interval&) const = default;
    bool isEmpty() const { return low > high; }
    bool isSingle() const { return low == high; }
    bool isWithin(int64_t least, int64_t most) const { return least <= low && high <= most; }
};

/// The width under which intervals of a term wrap. Those of 64 bits and of floats never do.
inline uint32_t wrapWidth(const Term& term) { return term.isFloat || term.width == 0 ? 64 : term.width; }

Interval everything(uint32_t width);
Interval asSigned(Interval values, uint32_t width);
/// For 64 bits, a `high` of INT64_MAX stands for no bound.
Interval asUnsigned(Interval values, uint32_t width);
inline Interval withSign(Interval values, uint32_t width, bool isSigned) {
    return isSigned ? asSigned(values, width) : asUnsigned(values, width);
}
/// The inverse of `asUnsigned`.
inline Interval fromUnsigned(Interval values) { return values.high == INT64_MAX ? Interval{} : values; }
bool contains(Interval values, int64_t value, uint32_t width);

/// Holds all that both hold; empty if they share nothing.
Interval meet(Interval a, Interval b, uint32_t width);
/// Holds all that either holds, and is `a` itself if that does. Either may be empty.
Interval join(Interval a, Interval b, uint32_t width);
/// Like `join`, but a bound that moves jumps to one of a few round numbers, so that loops settle.
Interval widen(Interval a, Interval b, uint32_t width);

/// Of the numbers themselves, without wrapping; unbounded if 64 bits can't hold it.
Interval sum(Interval a, Interval b);
Interval product(Interval a, Interval b);

/// Orders floats as integers; both zeros give 0.
int64_t floatKey(float value);

/// What an operation may give for such operands. One whose own condition fails gives what the instrumented code does.
Interval evaluate(const Terms& terms, const Term& term, const std::array<Interval, 3>& operands);

} // namespace muster::plan
