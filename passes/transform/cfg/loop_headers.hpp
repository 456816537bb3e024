#pragma once

#include "ir/module.hpp"

#include <functional>

namespace muster {

/// Makes the phis of `block` name `to` in place of `from`.
void renamePredecessor(Module& module, Id block, Id from, Id to);

/// Prepares a pruned function for splitting its blocks at the instructions that `willSplit`: none of those is left in
/// a loop header, and no header is its own continue target.
void moveOutOfLoopHeaders(Module& module, Id function, const std::function<bool(Id inst)>& willSplit);

} // namespace muster
