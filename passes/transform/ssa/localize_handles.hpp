#pragma once

#include "ir/module.hpp"

namespace muster {

inline bool isLocalValue(const Module& module, Id id) { return module.op(module.parent(id)) == OpLabel; }

/// A handle or a logical pointer whose instruction gives the same wherever it is repeated.
bool canComputeAgain(const Module& module, Id value);

/// Computes images, samplers and acceleration structures again in each block that uses them, as SPIR-V demands. Returns
/// whether it made any copy, which may leave the original unused.
bool localizeHandles(Module& module);

} // namespace muster
