#pragma once

#include "ir/module.hpp"

namespace muster {

/// Splits local variables into the parts that are accessed, and turns those into SSA values. Private variables count
/// as local in an entry point that makes no calls. What is indexed dynamically, or whose address is passed on, stays
/// in memory. A variable that is read before it is written gives OpUndef. Returns whether anything changed.
///
/// A value that was stored to a named variable gets that name as a hint, for diagnostics.
bool promoteVariables(Module& module);
/// The same for some functions, and by default for their local variables alone.
bool promoteVariables(Module& module, std::span<const Id> functions, bool withPrivates = false);

} // namespace muster
