#pragma once

#include "passes/check/barriers/faults.hpp"
#include "passes/check/specializer.hpp"

#include <span>

namespace muster::analysis {

/// Where the faults hang on specialization constants: the first of a few likely settings under which the entry point
/// is proved. Its `values` are empty if none is.
Setting findSafeSetting(const Module& module, const Launch& launch, const Specializer& specialize,
                        std::span<const Fault> faults);

} // namespace muster::analysis
