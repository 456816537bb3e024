#include "passes/analysis/control/reconvergence.hpp"

#include "ir/facts.hpp"
#include "passes/analysis/control/branches.hpp"

#include <algorithm>

namespace muster::analysis {

Reconvergence::Reconvergence(const Module& module, const Cfg& graph, std::span<const uint32_t> deadEnds)
    : cfg(graph), ahead(graph.size()) {
    // As `ahead`, but for a path that enters the block: a loop or switch that starts there is passed over.
    std::vector<Ahead> entering(cfg.size());
    const auto lower = [](uint32_t& first, uint32_t other) { first = std::min(first, other); };
    for (uint32_t block = cfg.size(); block-- > 0;) {
        const Cfg::Block& info = cfg[block];
        if (!info.reachable) continue;
        const Op op = module.op(module.terminator(info.label));
        const bool canBreak = info.isLoopHeader() || op == OpSwitch;
        Ahead& own = ahead[block];
        if (isReturn(op) || has(factsOf(op), Fact::Abort) ||
            std::binary_search(deadEnds.begin(), deadEnds.end(), block))
            own.functionReturn = block;
        for (const uint32_t target : cfg.successors(block)) {
            if (target <= block) {
                if (!isDeadBackEdge(module, cfg, block, target)) own.backEdge = block;
                continue;
            }
            const Ahead& next = entering[target];
            lower(own.functionReturn, next.functionReturn);
            if (!canBreak && info.breakable != Cfg::none && !cfg[info.breakable].isLoopHeader()) {
                if (target == cfg[info.breakable].merge) lower(own.switchBreak, block);
                if (target < cfg[info.breakable].merge) lower(own.switchBreak, next.switchBreak);
            }
            if (info.loop == Cfg::none) continue;
            if (target >= cfg[info.loop].merge) {
                lower(own.loopBreak, block);
                continue;
            }
            lower(own.loopContinue, target == cfg[info.loop].continueTarget ? block : next.loopContinue);
            lower(own.loopBreak, next.loopBreak);
            lower(own.backEdge, next.backEdge);
        }
        entering[block] = info.isLoopHeader() ? entering[info.merge] : own;
        entering[block].functionReturn = own.functionReturn;
        if (canBreak && info.isHeader()) entering[block].switchBreak = entering[info.merge].switchBreak;
    }
}

Reconvergence::Split Reconvergence::splitAt(uint32_t block) const {
    const Cfg::Block& info = cfg[block];
    const Ahead& own = ahead[block];
    const uint32_t header = info.isHeader() ? block : info.construct;
    if (header == Cfg::none) return {};
    const bool inLoopBody = cfg[header].isLoopHeader() && block < cfg[header].continueTarget;
    Split split{.end = inLoopBody ? cfg[header].continueTarget : cfg[header].merge};
    const auto widen = [&](uint32_t from, Exit exit, uint32_t end) {
        if (from >= split.end || end < split.end || (end == split.end && exit == Exit::Continue)) return;
        split = {.end = end, .exit = exit, .exitBlock = from};
    };
    if (own.switchBreak != Cfg::none) widen(own.switchBreak, Exit::SwitchBreak, cfg[info.breakable].merge);
    uint32_t firstReturn = own.functionReturn;
    if (info.loop != Cfg::none) {
        widen(own.loopContinue, Exit::Continue, cfg[info.loop].continueTarget);
        widen(own.loopBreak, Exit::LoopBreak, cfg[info.loop].merge);
        if (split.end == cfg[info.loop].merge && own.backEdge != Cfg::none) {
            split.loop = info.loop;
            if (firstReturn >= split.end) firstReturn = ahead[info.loop].functionReturn;
        }
    }
    widen(firstReturn, Exit::Return, Cfg::none);
    return split;
}

} // namespace muster::analysis
