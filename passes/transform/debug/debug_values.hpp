// A DebugValue tells a debugger what a source variable, or the part of it that its indices lead to, holds from there
// on.
#pragma once

#include "ir/module.hpp"

#include <span>

namespace muster {

/// The value that a DebugValue gives; None for any other instruction.
Id describedValue(const Module& module, Id inst);

void setDescribedValue(Module& module, Id description, Id value);

/// Makes a DebugValue say that its variable holds the first bits of a wider value. One that has an expression of its
/// own stays as it is.
void describeByFirstBits(Module& module, Id description, Id value, uint32_t bitCount);

/// For each variable that a DebugGlobalVariable describes, that instruction.
IdMap<Id> describedGlobals(const Module& module);

/// Only a local variable can be given values. So this makes a DebugDeclare, in no block yet, of a local one with the
/// name, type and place that a DebugGlobalVariable gives.
Id declareAsLocal(Module& module, Id globalDescription);

/// Adds a DebugValue before `whole` for one part of what that describes, and returns it.
Id describePart(Module& module, Id whole, std::span<const uint32_t> path, Id value);

/// Erases each DebugValue that says what an earlier one in its block has said.
void dropRepeatedDebugValues(Module& module, Id block);

} // namespace muster
