#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <span>
#include <string>

namespace muster {

/// The last of the values that has the constant's SpecId; null if none has.
const SpecValue* statedValueOf(const Module& module, Id constant, std::span<const SpecValue> values);

/// A stated value as the bits of a specialization constant's type. Throws `Refusal` if it isn't one.
uint64_t specValueBits(const Module& module, Id type, const SpecValue& stated);
/// The reverse. Bits beyond the type's width are ignored, except that any of a VkBool32's make it true.
std::string specValueText(const Module& module, Id type, uint64_t bits);

/// Of an OpSpecConstant, OpSpecConstantTrue or OpSpecConstantFalse.
uint64_t defaultBits(const Module& module, Id constant);

} // namespace muster
