#pragma once

#include "ir/module.hpp"

namespace muster {

/// Rewrites what was valid in SPIR-V version `oldest`, and isn't in the module's. The entry points' lists of variables
/// are left to `removeDeadGlobals`.
void raiseVersion(Module& module, uint32_t oldest);

} // namespace muster
