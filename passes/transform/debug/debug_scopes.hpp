#pragma once

#include "ir/module.hpp"

namespace muster {

/// The last pass before writing. Puts DebugScope and DebugLine back into the blocks, with a DebugInlinedAt chain for
/// inlined code, and repairs the descriptions of variables that other passes have moved or replaced.
void emitDebugScopes(Module& module);

} // namespace muster
