#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <span>

namespace muster {

/// Gives specialization constants new default values; of several for one id the last counts. Ids that the module lacks
/// are ignored. Throws `Refusal` for a value that isn't of the constant's type.
void setSpecDefaults(Module& module, std::span<const SpecValue> values);

/// Turns every specialization constant into a constant of its default value, and folds what depends on them.
void freezeSpecDefaults(Module& module);

} // namespace muster
