#include "passes/transform/dead/remove_dead_code.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/liveness/live_instructions.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/debug/debug_scopes.hpp"
#include "passes/transform/debug/debug_values.hpp"

#include <vector>

namespace muster {
namespace {

bool describesLiveValues(const Module& module, const IdSet& live, Id description) {
    bool allLive = true;
    module.forEachArg(description, [&](Id arg) {
        allLive &= module.isAlive(arg) && (module.op(module.parent(arg)) != OpLabel || live.contains(arg));
    });
    return allLive;
}

/// A struct that is put together only to be taken apart again dies, but its variable still has the members that live.
void describeMembersOfDeadValues(Module& module, const IdSet& live, Id function) {
    std::vector<Id> pending;
    module.forEachInstruction(function, [&](Id inst) {
        if (module.op(inst) == OpExtInst && describedValue(module, inst) != Id::None) pending.push_back(inst);
    });
    // Constructions may share their parts, so there could be far more members than instructions.
    for (size_t budget = 4 * module.size(); !pending.empty() && budget > 0; --budget) {
        const Id description = pending.back();
        pending.pop_back();
        const view::CompositeConstruct whole{module, describedValue(module, description)};
        if (whole.op() != OpCompositeConstruct || live.contains(whole.id) || module.op(whole.type()) == OpTypeVector ||
            whole.parts().size() != elementCount(module, whole.type()))
            continue;
        for (uint32_t i = 0; i < whole.parts().size(); ++i) {
            const Id member = whole.parts()[i];
            if (module.op(member) != OpUndef &&
                (module.isGlobal(member) || live.contains(member) || module.op(member) == OpCompositeConstruct))
                pending.push_back(describePart(module, description, {&i, 1}, member));
        }
    }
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
    bool hasDebugInfo = false;
    for (const Id import : module.children(Id::Imports)) hasDebugInfo |= isDebugInfoImport(module, import);
    for (const Cfg& cfg : live.graphs) {
        if (hasDebugInfo) describeMembersOfDeadValues(module, live.instructions, module.parent(cfg[0].label));
        sweepFunction(module, live.instructions, cfg);
    }
}

} // namespace

void removeDeadInstructions(Module& module) { keepOnly(module, findLiveCode(module)); }

void removeDeadInstructions(Module& module, std::span<const Id> functions) {
    keepOnly(module, findLiveCode(module, functions));
}

} // namespace muster
