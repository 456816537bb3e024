#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <span>

namespace muster {

/// The last of the values that has the constant's SpecId; null if none has.
const SpecValue* statedValueOf(const Module& module, Id constant, std::span<const SpecValue> values);

/// A stated value as the bits of a specialization constant's type. Throws `Refusal` if it isn't one.
uint64_t specValueBits(const Module& module, Id type, const SpecValue& stated);

} // namespace muster
