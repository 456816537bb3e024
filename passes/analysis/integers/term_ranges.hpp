// What each operation may give, for operands in given ranges.
#pragma once

#include "passes/analysis/integers/range.hpp"
#include "passes/analysis/integers/terms.hpp"

#include <array>

namespace muster::analysis {

/// The width under which a term's ranges wrap. Those of 64 bits and of floats never do.
inline uint32_t wrapWidth(const Term& term) { return term.isFloat || term.width == 0 ? 64 : term.width; }

/// Orders floats as integers, and both zeros give 0. A float's range holds these numbers, and says nothing of NaN.
int64_t orderOfFloat(float value);

/// An operation whose own runtime condition fails gives what the instrumented code does.
Range rangeOfOperation(const Terms& terms, const Term& term, const std::array<Range, 3>& operands);

} // namespace muster::analysis
