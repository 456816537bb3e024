#pragma once

#include "passes/check/barriers/faults.hpp"
#include "passes/check/specializer.hpp"

#include <span>

namespace muster::analysis {

/// Where the faults hang on what the host chooses: the first of a few likely settings under which the entry point is
/// proved, without the values that it doesn't need. Its description is empty if there is none.
Setting findSafeSetting(const Module& module, const Launch& launch, const Specializer& specialize,
                        std::span<const Fault> faults);

} // namespace muster::analysis
