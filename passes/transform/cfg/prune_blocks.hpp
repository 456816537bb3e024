#pragma once

#include "ir/cfg.hpp"

namespace muster {

/// Folds branches on constants, removes unreachable blocks, brings phis up to date and puts the blocks in structured
/// order. Unreachable merge blocks and continue targets stay, with nothing but a terminator.
///
/// So a pass may drop an edge by rewriting the terminator alone, and call this afterwards.
void pruneBlocks(Module& module, Id function);
/// The same for a function with a body. Gives the graph of what is left.
Cfg prunedCfg(Module& module, Id function);

/// Replaces the phis that can have only one value.
void removeTrivialPhis(Module& module, const Cfg& cfg);

} // namespace muster
