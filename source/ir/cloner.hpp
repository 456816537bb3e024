#pragma once

#include "ir/module.hpp"

namespace muster {

/// Copies code, for stage specialization, inlining and unrolling alike. An operand, result type or label that has a
/// substitute gets it; everything that is copied becomes the substitute of its original, until it is copied again.
class Cloner {
public:
    explicit Cloner(Module& target) : module(target), substitutes(target.size()) {}

    void substitute(Id original, Id copy) { substitutes[original] = copy; }
    /// `id` itself if it has no substitute.
    Id substituteOf(Id id) const { return substitutes.get(id) != Id::None ? module.resolve(substitutes.get(id)) : id; }

    /// Rewrites an instruction in place.
    void applySubstitutes(Id inst) const;
    /// A detached copy of one instruction, without children.
    Id cloneInstruction(Id inst);
    /// Copies blocks to after the block `position`, or to the end of that function; `call`, if given, is the one that
    /// they are inlined through. The copies' labels are `substituteOf` the originals'.
    void cloneBlocks(std::span<const Id> blocks, Id position, Id call = Id::None);
    /// Adds a copy of a function, with its name and decorations. Calls of the original in later copies go to it.
    Id cloneFunction(Id function);

private:
    Module& module;
    IdMap<Id> substitutes;
    std::vector<Id> copies;
};

std::vector<Id> blocksOf(const Module& module, Id function);

} // namespace muster
