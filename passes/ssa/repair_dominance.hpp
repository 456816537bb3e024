#pragma once

#include "ir/module.hpp"

namespace muster {

/// After new edges were added: passes each value that no longer dominates a use through a variable, for
/// `promoteVariables` to turn into phis. Pointers and handles can't go through phis, so they are computed again.
void repairDominance(Module& module, Id function);

/// Computes image and sampler handles again in each block that uses them, as SPIR-V demands. Returns whether it made
/// any copy, which may leave the original unused.
bool localizeHandles(Module& module);

} // namespace muster
