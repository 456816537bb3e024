#pragma once

#include "ir/module.hpp"

namespace muster {

/// Sparse conditional constant propagation: replaces the values that are constant on every path that can run, folds
/// the branches on them, and removes the blocks that no longer can. It never touches memory accesses.
void propagateConstants(Module& module);
void propagateConstants(Module& module, std::span<const Id> functions);

} // namespace muster
