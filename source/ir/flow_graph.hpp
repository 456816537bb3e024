#pragma once

#include "ir/module.hpp"

namespace muster {

/// The tables behind a `Cfg`, which says what they mean. They refer to a module by ids alone, so they fit its copies.
struct FlowGraph {
    static constexpr uint32_t none = UINT32_MAX;
    using List = std::vector<uint32_t>;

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
        bool operator==(const Block&) const = default;
    };

    /// Only structured control flow has dominators that one sweep finds. All else can be made of any graph.
    enum class Dominators : uint8_t { Find, Omit };

    /// Writes each block's number into its label.
    FlowGraph(const Module& module, Id function, Dominators dominators = Dominators::Find);
    bool operator==(const FlowGraph&) const = default;

    uint32_t size() const { return static_cast<uint32_t>(blocks.size()); }
    std::span<const uint32_t> successors(uint32_t block) const { return slice(successorList, successorStart, block); }
    std::span<const uint32_t> predecessors(uint32_t block) const {
        return slice(predecessorList, predecessorStart, block);
    }

    std::vector<Block> blocks;
    bool inListOrder = false;
    List successorStart, successorList, predecessorStart, predecessorList, preordered;

private:
    static std::span<const uint32_t> slice(const List& list, const List& start, uint32_t block) {
        return {list.data() + start[block], list.data() + start[block + 1]};
    }
    struct Outline;
    void findEdges(Outline& outline);
    void findConstructs(const Outline& outline);
    void findDominators();
};

} // namespace muster
