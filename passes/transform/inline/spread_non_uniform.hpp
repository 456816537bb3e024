#pragma once

#include "ir/module.hpp"

namespace muster {

/// `NonUniform` has to be on the very pointer or handle that an access uses. A callee couldn't know that its argument
/// had it, so after inlining this carries it from a descriptor's index, a pointer or a handle to what is made from it.
/// It also declares the capability that indexing such descriptors takes.
void spreadNonUniform(Module& module);

} // namespace muster
