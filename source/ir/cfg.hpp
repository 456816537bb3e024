#pragma once

#include "ir/flow_graph.hpp"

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
    static constexpr uint32_t none = FlowGraph::none;
    using Block = FlowGraph::Block;

    /// Writes each block's number into its label, so only the latest `Cfg` of a function can look labels up.
    /// Costs nothing if the module's latest was of this function, and no label, merge or branch has changed since.
    Cfg(const Module& module, Id function);

    uint32_t size() const { return static_cast<uint32_t>(blocks.size()); }
    const Block& operator[](uint32_t block) const { return blocks[block]; }
    /// Whether the function lists just these blocks, in this order.
    bool matchesList() const { return graph->inListOrder; }
    /// `none` for a block that is left out, or newer than this.
    uint32_t number(Id label) const {
        const uint32_t block = (*source)[label].first;
        return block < size() && blocks[block].label == label ? block : none;
    }
    /// Of the block that holds an instruction.
    uint32_t blockOf(Id inst) const { return number(source->parent(inst)); }

    /// Without repeats.
    std::span<const uint32_t> successors(uint32_t block) const { return graph->successors(block); }
    /// Without repeats, ascending. Unreachable ones are there too.
    std::span<const uint32_t> predecessors(uint32_t block) const { return graph->predecessors(block); }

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
    std::span<const uint32_t> dominatorOrder() const { return graph->preordered; }

private:
    const Module* source;
    std::shared_ptr<const FlowGraph> graph;
    std::span<const Block> blocks;
};

} // namespace muster
