#pragma once

#include "passes/check/races/stretches.hpp"

#include <string>

namespace muster::inspection {

/// HTML with one figure for each stretch between barriers. In it each shared variable is a grid, with its elements from
/// left to right and the invocations from top to bottom. Empty if the run has no stretch.
std::string sharedMemoryPicture(const Module& module, const races::TracedRun& run);

} // namespace muster::inspection
