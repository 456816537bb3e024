#pragma once

#include "passes/check/specializer.hpp"

#include <vector>

namespace muster::analysis {

/// Scalars that are computed from the local ids and constants alone, and come out the same for every invocation.
struct CommonValues {
    /// Such as `float(lane) / 64.0 < 1.0` in a workgroup of 64.
    std::vector<Specialization::Known> constants;
    /// Those of loops, which change from turn to turn, as in `for (i = lane + 64; i > 1; i >>= 1)`.
    std::vector<Id> conditions;
};

/// It tries each invocation, so the workgroup's size must be known.
CommonValues valuesCommonToLocalIds(const Module& module, Id entryPoint);

} // namespace muster::analysis
