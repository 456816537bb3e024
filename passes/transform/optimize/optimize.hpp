// The passes of -O. They expect pruned functions, and leave them so.
#pragma once

#include "ir/module.hpp"

namespace muster {

/// One walk down each dominator tree that folds, applies the rewrite rules, numbers values, forwards loads and stores,
/// and removes stores that are overwritten.
void simplify(Module& module);

/// Only the rewrite rules, which touch no memory and so can't hide a race from the barrier check.
void applyRewriteRules(Module& module, std::span<const Id> functions);

enum class Unroll : uint8_t { All, WhereItPays };
/// Unrolls the loops that ask for it and whose trip count is constant and small, one level of a nest at a time.
/// Returns whether it unrolled any.
bool unrollLoops(Module& module, uint64_t maxInstructions, Unroll which);

/// Reads from the original where a local array is only a copy of read-only memory or of a constant.
void forwardArrayCopies(Module& module);

/// Splits phis of structs, and loads of wide structs and arrays, into the parts that are extracted from them.
/// Returns whether it split any.
bool splitAggregates(Module& module);

/// Stops computing the components of vectors that nothing reads.
void removeDeadComponents(Module& module);

/// Turns selections whose arms are short and harmless into selects.
void convertSelections(Module& module);

/// Removes loops and switches that are entered once and left at their end, then joins straight runs of blocks.
void mergeBlocks(Module& module);

} // namespace muster
