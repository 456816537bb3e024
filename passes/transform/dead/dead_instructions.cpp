#include "passes/transform/dead/remove_dead_code.hpp"

#include "ir/views.hpp"
#include "passes/analysis/liveness/live_instructions.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/debug/dead_values.hpp"

namespace muster {
namespace {

bool describesLiveValues(const Module& module, const IdSet& live, Id description) {
    bool allLive = true;
    module.forEachArg(description, [&](Id arg) {
        allLive &= module.isAlive(arg) && (module.op(module.parent(arg)) != OpLabel || live.contains(arg));
    });
    return allLive;
}

/// The header of a dead construct branches straight to its merge block, and pruning then removes what was between.
void sweepFunction(Module& module, const IdSet& live, const Cfg& cfg) {
    const Id function = module.parent(cfg[0].label);
    bool changesEdges = false;
    for (const Id label : module.blocks(function)) {
        changesEdges |= cfg.number(label) == Cfg::none;
        const Id merge = module.mergeInstruction(label);
        if (merge != Id::None && !live.contains(merge)) {
            module.rewrite(module.terminator(label), OpBranch, {view::Merge{module, merge}.mergeBlock()});
            changesEdges = true;
        }
        for (const Id inst : module.children(label)) {
            if (live.contains(inst) || module.next(inst) == Id::None) continue;
            if (!isDebugInfo(module, inst) || !describesLiveValues(module, live, inst)) module.erase(inst);
        }
    }
    if (changesEdges) pruneBlocks(module, function);
}

void keepOnly(Module& module, const LiveCode& live) {
    const bool isDescribed = hasDebugInfo(module);
    for (const Cfg& cfg : live.graphs) {
        if (isDescribed) describeThroughDeadValues(module, live.instructions, module.parent(cfg[0].label));
        sweepFunction(module, live.instructions, cfg);
    }
}

} // namespace

void removeDeadInstructions(Module& module) { keepOnly(module, findLiveCode(module)); }

void removeDeadInstructions(Module& module, std::span<const Id> functions) {
    keepOnly(module, findLiveCode(module, functions));
}

} // namespace muster
