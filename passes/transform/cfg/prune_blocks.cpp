#include "passes/transform/cfg/prune_blocks.hpp"

#include "ir/builder.hpp"
#include "ir/cfg.hpp"
#include "ir/forward_value.hpp"
#include "ir/views.hpp"

#include <utility>

namespace muster {
namespace {

/// The one label that a conditional branch or a switch can go to, or None.
Id onlyTarget(const Module& module, Id terminator) {
    const view::Choice choice{module, terminator};
    if (!choice) return Id::None;
    if (const view::BranchConditional branch{module, terminator}; branch && branch.trueTarget() == branch.falseTarget())
        return branch.trueTarget();
    if (const view::Switch cases{module, terminator}; cases && cases.caseCount() == 0) return Id::None;
    const auto bits = constantBits(module, choice.selector());
    return bits ? takenTarget(module, terminator, *bits) : Id::None;
}

/// Follows a selection's arm over the constructs in it, to a conditional branch that leaves it for `merge`.
Id findConditionalExit(const Module& module, const Cfg& cfg, uint32_t header, uint32_t merge, Id arm) {
    uint32_t block = cfg.number(arm);
    while (header < block && block < merge) {
        if (cfg[block].isHeader()) {
            block = cfg[block].merge;
            continue;
        }
        const auto targets = cfg.successors(block);
        const bool isConditional = module.op(module.terminator(cfg[block].label)) == OpBranchConditional;
        if (isConditional && std::find(targets.begin(), targets.end(), merge) != targets.end()) return cfg[block].label;
        if (targets.empty()) break;
        block = *std::min_element(targets.begin(), targets.end());
    }
    return Id::None;
}

void foldBranch(Module& module, const Cfg& cfg, uint32_t block, Id target) {
    const Id terminator = module.terminator(cfg[block].label);
    if (const view::Switch cases{module, terminator}) {
        // It stays a switch, since nested constructs may break out of it.
        module.setOperands(terminator, {cases.selector(), target});
        return;
    }
    // A loop must keep its back edge, even one that is never taken.
    for (const uint32_t successor : cfg.successors(block))
        if (successor <= block && cfg[successor].label != target) return;
    const Id merge = module.mergeInstruction(cfg[block].label);
    module.rewrite(terminator, OpBranch, {target});
    if (module.op(merge) != OpSelectionMerge) return;
    const Id exit =
        findConditionalExit(module, cfg, block, cfg.number(view::Merge{module, merge}.mergeBlock()), target);
    if (exit != Id::None)
        module.insertBefore(module.terminator(exit), merge);
    else
        module.erase(merge);
}

/// The only value that reaches a phi, or None.
Id onlyIncoming(const Cfg& cfg, view::Phi phi) {
    Id only = Id::None;
    for (uint32_t i = 0; i < phi.size(); ++i) {
        const Id value = phi.value(i);
        if (value == phi.id || value == only) continue;
        const uint32_t from = cfg.number(phi.block(i));
        if (from == Cfg::none || !cfg[from].reachable) continue;
        if (only != Id::None) return Id::None;
        only = value;
    }
    return only;
}

class BlockPruner {
public:
    BlockPruner(Module& target, Id owner) : module(target), function(owner), cfg(target, owner) {}

    Cfg run() && {
        if (foldBranches()) cfg = Cfg(module, function);
        if (removeUnreachable()) cfg = Cfg(module, function);
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (!cfg.matchesList()) module.append(function, cfg[block].label);
            for (const Id phi : module.phis(cfg[block].label)) updatePhi(phi, block);
        }
        for (const Id label : removed) module.erase(label);
        removeTrivialPhis(module, cfg);
        return std::move(cfg);
    }

private:
    bool foldBranches() {
        bool changed = false;
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            const Id target = onlyTarget(module, module.terminator(cfg[block].label));
            if (target == Id::None || !cfg[block].reachable) continue;
            foldBranch(module, cfg, block, target);
            changed = true;
        }
        return changed;
    }

    /// Where an unreachable merge block goes. Inside a continue construct it can't be a dead end, since every path
    /// there must lead to the back edge.
    Id exitOfUnreachableMerge(uint32_t block) const {
        if (cfg[block].construct == Cfg::none) return Id::None;
        // Not by the block's own `inContinue`, which also holds if it is a loop of one block.
        const Cfg::Block& around = cfg[cfg[block].construct];
        if (around.isLoopHeader() && block >= around.continueTarget) return around.label;
        return around.inContinue ? cfg[around.merge].label : Id::None;
    }

    /// Returns whether an edge changed.
    bool leaveOnlyTerminator(Id label, Id target) {
        const Id only = module.first(label);
        if (target == Id::None ? module.op(only) == OpUnreachable
                               : module.op(only) == OpBranch && view::Branch{module, only}.target() == target)
            return false;
        for (const Id inst : module.children(label)) module.erase(inst);
        if (target == Id::None)
            Builder::atEnd(module, label).emit(OpUnreachable);
        else
            Builder::atEnd(module, label).branch(target);
        return true;
    }

    bool removeUnreachable() {
        bool changed = false;
        for (const Id label : module.blocks(function)) {
            const uint32_t block = cfg.number(label);
            if (block == Cfg::none) {
                removed.push_back(label);
                continue;
            }
            if (cfg[block].reachable) continue;
            const Cfg::Block& header = cfg[cfg[block].dominator];
            if (header.reachable && header.continueTarget == block) {
                changed |= leaveOnlyTerminator(label, header.label);
            } else if (header.reachable && header.merge == block) {
                changed |= leaveOnlyTerminator(label, exitOfUnreachableMerge(block));
            } else {
                removed.push_back(label);
                changed = true;
            }
        }
        return changed;
    }

    void updatePhi(Id phi, uint32_t block) {
        const auto predecessors = cfg.predecessors(block);
        entries.clear();
        const view::Phi incoming{module, phi};
        for (uint32_t i = 0; i < incoming.size(); ++i) {
            const uint32_t from = cfg.number(incoming.block(i));
            if (from != Cfg::none && cfg[from].reachable &&
                std::binary_search(predecessors.begin(), predecessors.end(), from))
                entries.insert(entries.end(), {incoming.value(i), cfg[from].label});
        }
        for (const uint32_t from : predecessors) {
            if (cfg[from].reachable) continue;
            const Id never = isLogicalPointer(module, phi) ? phi : undefined(module, module.type(phi));
            entries.insert(entries.end(), {never, cfg[from].label});
        }
        module.setOperands(phi, entries);
    }

    Module& module;
    Id function;
    Cfg cfg;
    std::vector<Id> removed;
    std::vector<Operand> entries;
};

} // namespace

void pruneBlocks(Module& module, Id function) {
    if (module.entryBlock(function) != Id::None) prunedCfg(module, function);
}

Cfg prunedCfg(Module& module, Id function) { return BlockPruner(module, function).run(); }

void removeTrivialPhis(Module& module, const Cfg& cfg) {
    bool replacedAny = false;
    const auto replaceIfTrivial = [&](Id phi) {
        const Id value = onlyIncoming(cfg, {module, phi});
        if (value != Id::None) forwardValue(module, phi, value);
        replacedAny |= value != Id::None;
        return value != Id::None;
    };
    std::vector<Id> phis;
    for (uint32_t block = 0; block < cfg.size(); ++block)
        for (const Id phi : module.phis(cfg[block].label))
            if (!replaceIfTrivial(phi)) phis.push_back(phi);
    // A sweep settles one more level of loops, and nests of trivial phis are shallow.
    constexpr int maxSweeps = 8;
    for (int sweep = 1; sweep < maxSweeps && std::exchange(replacedAny, false); ++sweep)
        std::erase_if(phis, replaceIfTrivial);
}

} // namespace muster
