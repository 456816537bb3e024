#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/forward_value.hpp"
#include "ir/views.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/optimize/optimize.hpp"

namespace muster {
namespace {

bool endsInPlainBranch(const Module& module, const Cfg& cfg, uint32_t block) {
    return !cfg[block].isHeader() && module.op(module.terminator(cfg[block].label)) == OpBranch;
}

/// A switch with no cases, or a loop that never comes round, exists for its breaks alone.
bool isWrapper(const Module& module, const Cfg& cfg, uint32_t header) {
    const Id terminator = module.terminator(cfg[header].label);
    if (!cfg[header].isLoopHeader())
        return module.op(terminator) == OpSwitch && view::Switch{module, terminator}.caseCount() == 0;
    return !cfg[cfg[header].continueTarget].reachable && module.op(terminator) == OpBranch;
}

/// The block in a wrapper whose selection can take over the wrapper's merge block, which turns
/// `{ if (c) { a; break; } b; }` into `if (c) a; else b;`. `header` itself if the wrapper isn't needed at all.
uint32_t selectionTakingOver(const Module& module, const Cfg& cfg, uint32_t header) {
    const uint32_t merge = cfg[header].merge;
    uint32_t taker = header;
    for (const uint32_t from : cfg.predecessors(merge)) {
        if (from == header || from >= merge) continue;
        if (!cfg[from].reachable) return Cfg::none;
        const bool isPlain = endsInPlainBranch(module, cfg, from);
        if (isPlain && cfg[from].construct == header) continue;
        const uint32_t selection = isPlain ? cfg[from].construct : from;
        if (cfg[selection].construct != header || cfg[selection].isLoopHeader() || !cfg[selection].isHeader() ||
            module.op(module.terminator(cfg[selection].label)) != OpBranchConditional ||
            (taker != header && taker != selection))
            return Cfg::none;
        taker = selection;
    }
    if (taker == header) return cfg.predecessors(merge).size() <= 1 ? header : Cfg::none;
    // Its own merge block becomes part of an arm, so only one plain edge may lead there.
    const auto joining = cfg.predecessors(cfg[taker].merge);
    if (joining.size() > 1 ||
        (joining.size() == 1 && joining[0] != taker && !endsInPlainBranch(module, cfg, joining[0])))
        return Cfg::none;
    return taker;
}

bool removeWrappers(Module& module, const Cfg& cfg) {
    bool changed = false;
    for (uint32_t header = 0; header < cfg.size(); ++header) {
        if (!cfg[header].reachable || !cfg[header].isHeader() || !isWrapper(module, cfg, header)) continue;
        const uint32_t taker = selectionTakingOver(module, cfg, header);
        if (taker == Cfg::none) continue;
        const Id label = cfg[header].label;
        if (taker != header)
            module.setOperand(module.mergeInstruction(cfg[taker].label), view::Merge::mergeBlockAt,
                              cfg[cfg[header].merge].label);
        module.erase(module.mergeInstruction(label));
        module.rewrite(module.terminator(label), OpBranch, {cfg[cfg.successors(header)[0]].label});
        changed = true;
    }
    return changed;
}

class BlockMerger {
public:
    BlockMerger(Module& target, const Effects& facts, const Cfg& graph, bool keepsShape)
        : module(target), effects(facts), cfg(graph), keepsConstructs(keepsShape), roles(graph.size()) {
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (!cfg[block].isHeader()) continue;
            roles[cfg[block].merge].mergeOf = block;
            if (cfg[block].isLoopHeader())
                roles[cfg[block].continueTarget].continueOf = block;
            else if (module.op(module.terminator(cfg[block].label)) == OpSwitch)
                for (const uint32_t successor : cfg.successors(block)) roles[successor].isCase = true;
        }
    }

    void run() {
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            const Id label = cfg[block].label;
            while (cfg[block].reachable && module.isAlive(label) && module.op(module.terminator(label)) == OpBranch) {
                const uint32_t next = cfg.number(view::Branch{module, module.terminator(label)}.target());
                if (next <= block || cfg.predecessors(next).size() != 1 || !canAbsorb(block, next)) break;
                absorb(block, next);
            }
        }
    }

private:
    struct Role {
        uint32_t mergeOf = Cfg::none;
        uint32_t continueOf = Cfg::none;
        bool isCase = false;
    };

    bool dependsOnOtherInvocations(Id label, bool leavesLoop) const {
        for (const Id inst : module.children(label)) {
            const Fact facts = effects.of(inst);
            if (has(facts, Fact::Convergent | Fact::Synchronizes)) return true;
            // A waterfall loop makes a descriptor's index uniform, but only inside the loop.
            if (leavesLoop &&
                (has(facts, Fact::Reads | Fact::Writes) || hasDecoration(module, inst, spv::Decoration::Uniform) ||
                 hasDecoration(module, inst, spv::Decoration::UniformId)))
                return true;
        }
        return false;
    }

    bool canAbsorb(uint32_t block, uint32_t next) const {
        const Role& own = roles[block];
        const Role& other = roles[next];
        const uint32_t construct = other.mergeOf != Cfg::none ? other.mergeOf : other.continueOf;
        if (other.isCase) return false;
        if (module.mergeInstruction(cfg[block].label) != Id::None) {
            const Op ending = module.op(module.terminator(cfg[next].label));
            return module.mergeInstruction(cfg[next].label) == Id::None && construct == Cfg::none &&
                   (ending == OpBranch || ending == OpBranchConditional);
        }
        if (construct == Cfg::none) return true;
        // The block would take on the role of the next, and so move out of its construct or into the continue
        // construct.
        return !keepsConstructs && own.mergeOf == Cfg::none && own.continueOf == Cfg::none && !own.isCase &&
               cfg[block].construct == construct && cfg.predecessors(block).size() == 1 &&
               !dependsOnOtherInvocations(cfg[block].label,
                                          other.mergeOf != Cfg::none && cfg[construct].isLoopHeader());
    }

    void absorb(uint32_t block, uint32_t next) {
        const Id label = cfg[block].label;
        const Id loopMerge = module.mergeInstruction(label);
        module.erase(module.terminator(label));
        moveTail(module, module.first(cfg[next].label), label);
        if (loopMerge != Id::None) module.insertBefore(module.terminator(label), loopMerge);
        module.replace(cfg[next].label, label);
        if (roles[next].mergeOf != Cfg::none || roles[next].continueOf != Cfg::none) roles[block] = roles[next];
    }

    Module& module;
    const Effects& effects;
    const Cfg& cfg;
    bool keepsConstructs;
    std::vector<Role> roles;
};

bool reconvergesMaximally(const Module& module) {
    for (const Id mode : module.children(Id::ExecutionModes)) {
        const auto kind = view::ExecutionMode{module, mode}.mode();
        if (kind == spv::ExecutionMode::MaximallyReconvergesKHR ||
            kind == spv::ExecutionMode::SubgroupUniformControlFlowKHR)
            return true;
    }
    // A library doesn't know its entry points yet.
    return hasCapability(module, spv::Capability::Linkage);
}

} // namespace

void mergeBlocks(Module& module) {
    const Effects effects(module);
    const bool keepsConstructs = reconvergesMaximally(module);
    for (const Id function : definedFunctions(module)) {
        Cfg cfg(module, function);
        if (removeWrappers(module, cfg)) cfg = prunedCfg(module, function);
        for (uint32_t block = 0; block < cfg.size(); ++block)
            if (cfg.predecessors(block).size() == 1)
                for (const Id phi : module.phis(cfg[block].label))
                    forwardValue(module, phi, view::Phi{module, phi}.value(0));
        BlockMerger(module, effects, cfg, keepsConstructs).run();
    }
}

} // namespace muster
