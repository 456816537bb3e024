#pragma once

#include "passes/execute/run/workgroup.hpp"

#include <vector>

namespace muster::execute {

/// The incidents of a run in the module's terms, without those that another one explains.
std::vector<Fault> faultsOf(const RunState& run);

} // namespace muster::execute
