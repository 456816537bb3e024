// The passes that legalize HLSL; see resource_types.hpp. Inlining and promotion do most of that work, since they turn a
// resource in a local variable into the value that was stored there. These passes do the rest, on inlined functions.
#pragma once

#include "ir/module.hpp"

namespace muster {

/// A front end declares every pointer parameter in the Function class, and passes buffers and shared memory to it. Once
/// the call is inlined, this gives each access chain the class and the type of its base. Where a load or a store then
/// meets a struct with another layout, it copies member by member.
void retypePointers(Module& module);

/// OpImageTexelPointer and the interpolation instructions need a pointer to the original, and front ends give them one
/// to a local copy. This makes them take the copy's value, so that the copy can be promoted.
void loadCopiedOperands(Module& module);
/// Turns such a value back into the pointer that it was loaded through.
void pointAtOriginals(Module& module);

/// Moves phis and selects from resources to what those are made from. Returns whether it moved any.
///
///     c ? textures[i] : textures[j]      ─►   textures[c ? i : j]
///     c ? {albedo, 0.5} : {albedo, 1}    ─►   {albedo, c ? 0.5 : 1}
bool pushDownResourceChoices(Module& module);

/// Where a whole array or struct of descriptors is loaded and one is extracted, this loads that one.
void narrowDescriptorLoads(Module& module);

/// Turns each constant Offset of an image instruction into a ConstOffset. Returns whether one is left that has to be
/// constant and is not.
bool settleImageOffsets(Module& module);

/// Vulkan has no descriptor for a struct of resources, or for an array of arrays. This gives each member of such a
/// struct its own variable, at the consecutive bindings that DXC reserves for them, and makes nested arrays one array.
void flattenDescriptors(Module& module);
/// Whether that has anything to do.
bool hasNestedDescriptors(const Module& module);
/// Whether an array of such structs has an index that is not yet a constant.
bool indexesDescriptorStructs(const Module& module);

} // namespace muster
