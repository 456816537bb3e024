#pragma once

#include "ir/module.hpp"

namespace muster {

/// Removes names, lines, source text and debug information. A printf stays. The constants and types that only debug
/// information used are left to `removeDeadGlobals`.
void stripDebugInfo(Module& module);

/// Erases the debug information that describes the specialization constants among `ids`, so that no trace is left.
void forgetDescriptionsOf(Module& module, const IdSet& ids);

} // namespace muster
