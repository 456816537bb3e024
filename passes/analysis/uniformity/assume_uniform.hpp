// `assumeUniform(x)` is stored as `OpSelect marker zero x`. The marker is a boolean specialization constant that is
// false by default, or a vector of it.
#pragma once

#include "ir/module.hpp"

namespace muster {

/// The `x` of such a selection; None for any other instruction.
Id assertedValue(const Module& module, Id inst);

/// Leaves `x`, and nothing of the marker.
void removeUniformAssertions(Module& module);

} // namespace muster
