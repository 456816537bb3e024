#pragma once

#include "ir/spec_values.hpp"

#include <muster/muster.hpp>

namespace muster {

/// Turns the specialization constants that are named into constants; ids that the module lacks are ignored, as Vulkan
/// does. Then calls `foldGlobals`.
void freezeSpecConstants(Module& module, std::span<const SpecValue> values);

/// Folds the specialization constant expressions whose operands are known, and makes equal ones one.
void foldGlobals(Module& module);

} // namespace muster
