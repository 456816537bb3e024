#pragma once

#include "passes/check/specializer.hpp"

#include <vector>

namespace muster::analysis {

/// The scalars that are computed from the local ids and constants alone, and come out the same for every invocation,
/// as `float(lane) / 64.0 < 1.0` does in a workgroup of 64. It tries each invocation, so the size must be known.
std::vector<Specialization::Known> valuesCommonToLocalIds(const Module& module, Id entryPoint);

} // namespace muster::analysis
