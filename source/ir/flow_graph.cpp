#include "ir/flow_graph.hpp"

#include "ir/cfg.hpp"
#include "ir/views.hpp"

namespace muster {

/// The function's edges by each block's place in its list. The rest works on this, which is far more compact.
struct FlowGraph::Outline {
    struct Entry {
        Id label;
        uint32_t firstTarget;
        uint32_t merge = none;
        uint32_t continueTarget = none;
        uint32_t number = none;
        bool isSwitch = false;
    };

    Outline(const Module& module, Id function) {
        constexpr size_t usualBlockCount = 128;
        entries.reserve(usualBlockCount);
        targets.reserve(2 * usualBlockCount);
        for (const Id label : module.blocks(function)) {
            module.numberLabel(label, static_cast<uint32_t>(entries.size()));
            Entry& entry = entries.emplace_back(Entry{label, static_cast<uint32_t>(targets.size())});
            const Id terminator = module.terminator(label);
            entry.isSwitch = module.op(terminator) == OpSwitch;
            forEachTargetOperand(module, terminator,
                                 [&](uint32_t i) { targets.push_back(indexOf(module.arg(terminator, i))); });
            const Id merge = module.mergeInstruction(label);
            if (merge != Id::None) entry.merge = indexOf(view::Merge{module, merge}.mergeBlock());
            if (const view::LoopMerge loop{module, merge}) entry.continueTarget = indexOf(loop.continueTarget());
        }
        entries.push_back({Id::None, static_cast<uint32_t>(targets.size())});
        const auto toPlace = [&](uint32_t& label) {
            if (label != none) label = module[static_cast<Id>(label)].first;
        };
        for (uint32_t place = 0; place + 1 < entries.size(); ++place) {
            toPlace(entries[place].merge);
            toPlace(entries[place].continueTarget);
            for (uint32_t& target : targetsOf(place)) toPlace(target);
        }
    }

    std::span<uint32_t> targetsOf(uint32_t place) {
        return {targets.data() + entries[place].firstTarget, targets.data() + entries[place + 1].firstTarget};
    }

    /// Reverse post-order, of a search that goes to a header's merge block and continue target first.
    void search() {
        constexpr uint32_t finished = 1U << 31;
        List stack;
        stack.reserve(entries.size() + 4);
        stack.push_back(0);
        order.reserve(entries.size());
        while (!stack.empty()) {
            const uint32_t place = stack.back();
            if ((place & finished) != 0) order.push_back(place & ~finished);
            if ((place & finished) != 0 || entries[place].number != none) {
                stack.pop_back();
                continue;
            }
            entries[place].number = 0;
            stack.back() |= finished;
            for (const uint32_t target : targetsOf(place)) stack.push_back(target);
            for (const uint32_t target : {entries[place].continueTarget, entries[place].merge})
                if (target != none) stack.push_back(target);
        }
        std::reverse(order.begin(), order.end());
        for (uint32_t number = 0; number < order.size(); ++number) entries[order[number]].number = number;
    }

    std::vector<Entry> entries;
    List targets;
    List order;
};

FlowGraph::FlowGraph(const Module& module, Id function, Dominators dominators) {
    Outline outline(module, function);
    outline.search();
    blocks.resize(outline.order.size());
    inListOrder = size() + 1 == outline.entries.size();
    for (uint32_t block = 0; block < size(); ++block) {
        blocks[block].label = outline.entries[outline.order[block]].label;
        if (outline.order[block] == block) continue;
        module.numberLabel(blocks[block].label, block);
        inListOrder = false;
    }
    findEdges(outline);
    findConstructs(outline);
    if (dominators == Dominators::Find) findDominators();
}

void FlowGraph::findEdges(Outline& outline) {
    List latestSource(size(), none);
    predecessorStart.assign(size() + 2, 0);
    successorStart.reserve(size() + 1);
    successorList.reserve(outline.targets.size());
    blocks[0].reachable = true;
    for (uint32_t block = 0; block < size(); ++block) {
        successorStart.push_back(static_cast<uint32_t>(successorList.size()));
        for (const uint32_t place : outline.targetsOf(outline.order[block])) {
            const uint32_t target = outline.entries[place].number;
            if (latestSource[target] == block) continue;
            latestSource[target] = block;
            successorList.push_back(target);
            ++predecessorStart[target + 2];
            blocks[target].reachable |= blocks[block].reachable;
        }
    }
    successorStart.push_back(static_cast<uint32_t>(successorList.size()));
    for (uint32_t block = 0; block < size(); ++block) predecessorStart[block + 2] += predecessorStart[block + 1];
    predecessorList.resize(successorList.size());
    for (uint32_t block = 0; block < size(); ++block)
        for (const uint32_t target : successors(block)) predecessorList[predecessorStart[target + 1]++] = block;
}

void FlowGraph::findConstructs(const Outline& outline) {
    uint32_t open = none;
    for (uint32_t number = 0; number < size(); ++number) {
        Block& block = blocks[number];
        while (open != none && blocks[open].merge <= number) open = blocks[open].construct;
        block.construct = open;
        if (open != none) {
            const Block& header = blocks[open];
            const bool canBreak = header.isLoopHeader() || outline.entries[outline.order[open]].isSwitch;
            block.breakable = canBreak ? open : header.breakable;
            block.loop = header.loop;
            block.depth = header.depth + 1;
            block.inContinue = header.inContinue || (header.isLoopHeader() && number >= header.continueTarget);
        }
        const Outline::Entry& entry = outline.entries[outline.order[number]];
        if (entry.merge == none) continue;
        open = number;
        block.merge = outline.entries[entry.merge].number;
        blocks[block.merge].dominator = number;
        if (entry.continueTarget == none) continue;
        block.loop = number;
        block.continueTarget = outline.entries[entry.continueTarget].number;
        if (block.continueTarget == number)
            block.inContinue = true;
        else
            blocks[block.continueTarget].dominator = number;
    }
}

// The graph is reducible and in topological order, so one sweep of Cooper, Harvey and Kennedy's method is enough.
void FlowGraph::findDominators() {
    for (uint32_t block = 1; block < size(); ++block) {
        const auto sources = predecessors(block);
        if (!blocks[block].reachable) {
            if (blocks[block].dominator == none) blocks[block].dominator = sources.empty() ? 0 : sources.front();
            continue;
        }
        uint32_t common = none;
        // Backwards, so that a long run of breaks to one block climbs the tree once.
        for (size_t i = sources.size(); i-- > 0;) {
            uint32_t other = sources[i];
            if (other >= block || !blocks[other].reachable) continue;
            if (common == none) common = other;
            while (common != other) {
                uint32_t& deeper = common > other ? common : other;
                deeper = blocks[deeper].dominator;
            }
        }
        blocks[block].dominator = common;
    }
    List subtree(size(), 1);
    for (uint32_t block = size() - 1; block > 0; --block) subtree[blocks[block].dominator] += subtree[block];
    preordered.resize(size());
    blocks[0].preorderEnd = 1;
    // While a block's children are placed, its `preorderEnd` is the next free number.
    for (uint32_t block = 1; block < size(); ++block) {
        uint32_t& next = blocks[blocks[block].dominator].preorderEnd;
        blocks[block].preorder = next;
        blocks[block].preorderEnd = next + 1;
        preordered[next] = block;
        next += subtree[block];
    }
}

} // namespace muster
