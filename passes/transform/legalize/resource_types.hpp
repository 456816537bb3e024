// Vulkan lets a shader reach a resource only straight from its variable. HLSL treats resources as values, which go
// into locals, structs and arrays, and its front ends leave it to an optimizer to trace each use back to the variable.
// That is called legalization.
#pragma once

#include "ir/module.hpp"

namespace muster {

/// The types that no local variable may hold: images, samplers, acceleration structures, pointers in a module without
/// variable pointers, and the structs and arrays that have one of those in them.
IdSet findResourceTypes(const Module& module);

/// Whether some function stores a resource to a variable.
bool storesResources(const Module& module);

/// A store of a resource or, failing that, an instruction that puts one into a composite or chooses between two. None
/// if there is neither.
Id findIllegalResourceUse(const Module& module);

/// Throws `invalid-spirv`, at its line, if there is such an instruction.
void refuseIllegalResourceUse(const Module& module);

} // namespace muster
