#pragma once

#include "passes/check/specializer.hpp"

#include <vector>

namespace muster::analysis {

/// Scalars that depend on the local ids, and yet come out the same for every invocation.
struct CommonValues {
    /// Such as `float(lane) / 64.0 < 1.0` in a workgroup of 64.
    std::vector<Specialization::Known> constants;
    /// No constants, yet uniform: the test in `for (i = lane + 64; i > 1; i >>= 1)`, or what all gather (gathers.hpp).
    std::vector<Id> uniform;
};

/// It tries each invocation, so the workgroup's size must be known. `subgroupSize` is 0 if that isn't.
CommonValues valuesCommonToLocalIds(const Module& module, Id entryPoint, uint32_t subgroupSize);

} // namespace muster::analysis
