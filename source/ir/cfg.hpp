#pragma once

#include "ir/module.hpp"

namespace muster {

/// Calls `visit(operand index)` for each label that a terminator branches to, repeats included.
template <class Visit>
void forEachTargetOperand(const Module& module, Id terminator, Visit&& visit) {
    const Op op = module.op(terminator);
    if (op != OpBranch && op != OpBranchConditional && op != OpSwitch) return;
    for (uint32_t i = op == OpBranch ? 0 : 1; i < module.count(terminator); ++i)
        if (module.isIdAt(terminator, i)) visit(i);
}

/// The label that a conditional branch or a switch takes for the bits of its condition or selector.
Id takenTarget(const Module& module, Id terminator, uint64_t bits);

/// A function's control flow, dominators and constructs, as they were when it was made.
///
/// Blocks are numbered in structured order: only back edges go to a lower number, a construct is the range from its
/// header up to its merge block, and a continue construct is the end of its loop's range. Merge blocks and continue
/// targets are numbered even if they are unreachable; other unreachable blocks are left out.
class Cfg {
public:
    static constexpr uint32_t none = UINT32_MAX;

    struct Block {
        Id label = Id::None;
        uint32_t merge = none;          ///< If it is a header.
        uint32_t continueTarget = none; ///< If it is a loop header.
        uint32_t construct = none;      ///< The header of the innermost construct around it; not the block itself.
        uint32_t breakable = none;      ///< The same for loops and switches.
        uint32_t loop = none;           ///< The innermost loop around it; a loop header has itself.
        uint32_t depth = 0;             ///< The number of constructs around it.
        uint32_t dominator = none;      ///< The immediate one. An unreachable block has its header, or a predecessor.
        uint32_t preorder = 0;          ///< In the dominator tree; it dominates the numbers up to `preorderEnd`.
        uint32_t preorderEnd = 0;
        bool reachable = false;
        bool inContinue = false; ///< Inside the continue construct of any loop.

        bool isHeader() const { return merge != none; }
        bool isLoopHeader() const { return continueTarget != none; }
    };

    /// Writes each block's number into its label, so only the latest `Cfg` of a function can look labels up.
    Cfg(const Module& module, Id function);

    uint32_t size() const { return static_cast<uint32_t>(blocks.size()); }
    const Block& operator[](uint32_t block) const { return blocks[block]; }
    /// Whether the function lists just these blocks, in this order.
    bool matchesList() const { return inListOrder; }
    /// `none` for a block that is left out, or newer than this.
    uint32_t number(Id label) const {
        const uint32_t block = (*source)[label].first;
        return block < size() && blocks[block].label == label ? block : none;
    }
    /// Of the block that holds an instruction.
    uint32_t blockOf(Id inst) const { return number(source->parent(inst)); }

    /// Without repeats.
    std::span<const uint32_t> successors(uint32_t block) const { return slice(successorList, successorStart, block); }
    /// Without repeats, ascending. Unreachable ones are there too.
    std::span<const uint32_t> predecessors(uint32_t block) const {
        return slice(predecessorList, predecessorStart, block);
    }

    /// A block dominates itself.
    bool dominates(uint32_t a, uint32_t b) const {
        return blocks[a].preorder <= blocks[b].preorder && blocks[b].preorder < blocks[a].preorderEnd;
    }
    /// A construct contains its header.
    bool contains(uint32_t header, uint32_t block) const { return header <= block && block < blocks[header].merge; }
    /// The loop around a loop, or `none`.
    uint32_t outerLoop(uint32_t header) const {
        return blocks[header].construct == none ? none : blocks[blocks[header].construct].loop;
    }
    /// All blocks, depth first over the dominator tree; a block's children come in structured order.
    std::span<const uint32_t> dominatorOrder() const { return preordered; }

private:
    using List = std::vector<uint32_t>;
    static std::span<const uint32_t> slice(const List& list, const List& start, uint32_t block) {
        return {list.data() + start[block], list.data() + start[block + 1]};
    }
    struct Outline;
    void findEdges(Outline& outline);
    void findConstructs(const Outline& outline);
    void findDominators();

    const Module* source;
    std::vector<Block> blocks;
    bool inListOrder = false;
    List successorStart, successorList, predecessorStart, predecessorList, preordered;
};

} // namespace muster
