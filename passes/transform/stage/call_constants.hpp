// Carries constants across calls that stay. `sites` are all the calls of `function`; erased ones are skipped.
#pragma once

#include "ir/module.hpp"

namespace muster {

/// The constant that every return of the function gives, or None.
Id constantResultOf(const Module& module, Id function);
/// Replaces the results of the function's calls by `results` of their callees. Returns whether any was used.
bool useConstantResults(Module& module, Id function, const IdMap<Id>& results);

/// Passes by value the local variables that the function only loads, which is how glslang passes every argument.
void passByValue(Module& module, Id function, std::span<const Id> sites);
/// Replaces the uses of each parameter for which all calls give the same constant. Returns whether there was one.
bool useConstantArguments(Module& module, Id function, std::span<const Id> sites);

} // namespace muster
