#pragma once

#include "ir/module.hpp"

namespace muster {

/// After new edges were added: passes each value that no longer dominates a use through a variable, for
/// `promoteVariables` to turn into phis. Pointers and handles can't go through phis, so they are computed again.
void repairDominance(Module& module, Id function);

} // namespace muster
