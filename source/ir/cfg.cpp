#include "ir/cfg.hpp"

#include "ir/types.hpp"

namespace muster {

Id takenTarget(const Module& module, Id terminator, uint64_t bits) {
    if (module.op(terminator) == OpBranchConditional) return module.arg(terminator, bits != 0 ? 1 : 2);
    const uint32_t width = bitWidth(module, module.type(module.arg(terminator, 0)));
    const uint32_t words = width > 32 ? 2 : 1;
    for (uint32_t i = 2; i < module.count(terminator); i += words + 1) {
        const uint64_t high = words == 2 ? module.literal(terminator, i + 1) : 0;
        if (((high << 32 | module.literal(terminator, i)) & widthMask(width)) == bits)
            return module.arg(terminator, i + words);
    }
    return module.arg(terminator, 1);
}

Cfg::Cfg(const Module& module, Id function) : source(&module) {
    orderBlocks(function);
    findEdges();
    findConstructs();
    findDominators();
}

// Reverse post-order, of a search that goes to a header's merge block and continue target first.
void Cfg::orderBlocks(Id function) {
    const Module& module = *source;
    constexpr uint32_t seen = none - 1;
    size_t total = 0;
    for (const Id label : module.blocks(function)) {
        module.numberLabel(label, none);
        ++total;
    }
    struct Visit {
        Id label;
        bool finished;
    };
    std::vector<Visit> stack{{module.entryBlock(function), false}};
    blocks.reserve(total);
    while (!stack.empty()) {
        const Visit visit = stack.back();
        stack.pop_back();
        if (visit.finished) blocks.push_back({.label = visit.label});
        if (module[visit.label].first != none) continue;
        module.numberLabel(visit.label, seen);
        stack.push_back({visit.label, true});
        const Id terminator = module.terminator(visit.label);
        forEachTargetOperand(module, terminator,
                             [&](uint32_t i) { stack.push_back({module.arg(terminator, i), false}); });
        if (const Id merge = module.mergeInstruction(visit.label); merge != Id::None) {
            if (module.op(merge) == OpLoopMerge) stack.push_back({module.arg(merge, 1), false});
            stack.push_back({module.arg(merge, 0), false});
        }
    }
    std::reverse(blocks.begin(), blocks.end());
    for (uint32_t block = 0; block < size(); ++block) module.numberLabel(blocks[block].label, block);
}

void Cfg::findEdges() {
    const Module& module = *source;
    List latestSource(size(), none);
    predecessorStart.assign(size() + 2, 0);
    successorStart.reserve(size() + 1);
    successorList.reserve(size_t{2} * size());
    blocks[0].reachable = true;
    for (uint32_t block = 0; block < size(); ++block) {
        successorStart.push_back(static_cast<uint32_t>(successorList.size()));
        const Id terminator = module.terminator(blocks[block].label);
        forEachTargetOperand(module, terminator, [&](uint32_t i) {
            const uint32_t target = module[module.arg(terminator, i)].first;
            if (latestSource[target] == block) return;
            latestSource[target] = block;
            successorList.push_back(target);
            ++predecessorStart[target + 2];
            blocks[target].reachable |= blocks[block].reachable;
        });
    }
    successorStart.push_back(static_cast<uint32_t>(successorList.size()));
    for (uint32_t block = 0; block < size(); ++block) predecessorStart[block + 2] += predecessorStart[block + 1];
    predecessorList.resize(successorList.size());
    for (uint32_t block = 0; block < size(); ++block)
        for (const uint32_t target : successors(block)) predecessorList[predecessorStart[target + 1]++] = block;
}

void Cfg::findConstructs() {
    const Module& module = *source;
    uint32_t open = none;
    for (uint32_t number = 0; number < size(); ++number) {
        Block& block = blocks[number];
        while (open != none && blocks[open].merge <= number) open = blocks[open].construct;
        block.construct = open;
        if (open != none) {
            const Block& header = blocks[open];
            const bool canBreak = header.isLoopHeader() || module.op(module.terminator(header.label)) == OpSwitch;
            block.breakable = canBreak ? open : header.breakable;
            block.loop = header.loop;
            block.depth = header.depth + 1;
            block.inContinue = header.inContinue || (header.isLoopHeader() && number >= header.continueTarget);
        }
        const Id merge = module.mergeInstruction(block.label);
        if (merge == Id::None) continue;
        open = number;
        block.merge = module[module.arg(merge, 0)].first;
        blocks[block.merge].dominator = number;
        if (module.op(merge) != OpLoopMerge) continue;
        block.loop = number;
        block.continueTarget = module[module.arg(merge, 1)].first;
        if (block.continueTarget == number)
            block.inContinue = true;
        else
            blocks[block.continueTarget].dominator = number;
    }
}

// The graph is reducible and in topological order, so one sweep of Cooper, Harvey and Kennedy's method is enough.
void Cfg::findDominators() {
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
