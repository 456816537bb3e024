#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

namespace muster {

/// A stated value as the bits of a specialization constant's type. Throws `Refusal` if it isn't one.
uint64_t specValueBits(const Module& module, Id type, const SpecValue& stated);

/// Turns the specialization constants that are named into constants; ids that the module lacks are ignored, as Vulkan
/// does. Then calls `foldGlobals`.
void freezeSpecConstants(Module& module, std::span<const SpecValue> values);

/// Folds the specialization constant expressions whose operands are known, and makes equal ones one.
void foldGlobals(Module& module);

} // namespace muster
