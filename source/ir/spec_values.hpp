#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

namespace muster {

/// A stated value as the bits of a specialization constant's type. Throws `Refusal` if it isn't one.
uint64_t specValueBits(const Module& module, Id type, const SpecValue& stated);

} // namespace muster
