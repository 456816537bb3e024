// A DebugValue tells a debugger what a source variable, or the part of it that its indices lead to, holds from there
// on.
#pragma once

#include "ir/module.hpp"

#include <span>

namespace muster {

/// The value that a DebugValue gives; None for any other instruction.
Id describedValue(const Module& module, Id inst);

/// Adds a DebugValue before `whole` for one part of what that describes, and returns it.
Id describePart(Module& module, Id whole, std::span<const uint32_t> path, Id value);

/// Erases each DebugValue that says what an earlier one in its block has said.
void dropRepeatedDebugValues(Module& module, Id block);

} // namespace muster
