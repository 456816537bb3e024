#pragma once

#include "ir/module.hpp"

namespace muster {

/// Makes a call fit a callee whose types are logically the same, but that may take by value what the call passes by
/// pointer, or the other way round. Where both use pointers, what the callee writes reaches the caller.
void adaptCall(Module& module, Id call);

} // namespace muster
