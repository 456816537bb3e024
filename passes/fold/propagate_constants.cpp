#include "passes/fold/propagate_constants.hpp"

#include "ir/call_graph.hpp"
#include "ir/cfg.hpp"
#include "ir/types.hpp"
#include "ir/uses.hpp"
#include "passes/cfg/prune_blocks.hpp"
#include "passes/fold/constant_folder.hpp"
#include "passes/ssa/forward_value.hpp"

#include <functional>
#include <queue>

namespace muster {
namespace {

/// Wegman and Zadeck's method. A value is unseen (None), a constant, or not constant (itself).
class ConstantPropagator {
public:
    ConstantPropagator(Module& target, std::span<const Id> functions)
        : module(target), folder(target), uses(target, functions), values(target.size()) {}

    void run(Id function) {
        const Cfg graph(module, function);
        cfg = &graph;
        flows.assign(graph.size(), {});
        flows[0].isQueued = true;
        blocks.push(0);
        // Blocks in structured order, so that a phi mostly sees all its forward edges at once.
        while (!blocks.empty()) {
            const uint32_t block = blocks.top();
            blocks.pop();
            for (const Id inst : module.children(graph[block].label)) evaluate(inst);
            flows[block].isVisited = true;
            while (!changed.empty()) {
                const Id inst = changed.back();
                changed.pop_back();
                evaluate(inst);
            }
        }
        if (rewrite()) pruneBlocks(module, function);
    }

private:
    struct Flow {
        bool isQueued = false;
        bool isVisited = false;
        bool takesAll = false;
        Id takes = Id::None;
    };

    Id valueOf(Id id) const { return values.get(id) != Id::None ? values.get(id) : id; }

    void evaluate(Id inst) {
        const Id before = values[inst];
        if (before == inst) return;
        const Op op = module.op(inst);
        if (op == OpBranch || op == OpBranchConditional || op == OpSwitch) {
            evaluateBranch(inst);
            return;
        }
        Id after = op == OpPhi ? evaluatePhi(inst) : evaluateOperation(inst);
        if (after == before) return;
        if (before != Id::None || after == Id::None) after = inst;
        values[inst] = after;
        if (before == Id::None) return;
        uses.forEachUser(inst, [&](Id user) {
            if (values[user] == user) return;
            const uint32_t block = cfg->blockOf(user);
            if (block != Cfg::none && flows[block].isVisited) changed.push_back(user);
        });
    }

    Id evaluateOperation(Id inst) {
        if (!isPure(factsOf(module, inst)) || !folder.honoursDecorations(inst)) return inst;
        operands.clear();
        bool anyIsGlobal = false;
        for (Operand operand : module.operands(inst)) {
            if (operand.isId) {
                operand = valueOf(static_cast<Id>(operand.word));
                anyIsGlobal |= module.isGlobal(static_cast<Id>(operand.word));
            }
            operands.push_back(operand);
        }
        const Id constant = anyIsGlobal ? folder.fold(module.op(inst), module.type(inst), operands) : Id::None;
        return constant != Id::None ? constant : inst;
    }

    /// A condition is known on each edge of its branch. That is how glslang writes `a && b` and `a || b`.
    Id valueOnEdge(Id value, Id from, Id to) {
        const Id branch = module.terminator(from);
        if (module.op(branch) != OpBranchConditional || module.arg(branch, 1) == module.arg(branch, 2))
            return valueOf(value);
        const Id condition = module.arg(branch, 0);
        const bool holds = module.arg(branch, 1) == to;
        if (value == condition) return boolConstant(module, holds);
        if (module.op(condition) == OpLogicalNot && module.arg(condition, 0) == value)
            return boolConstant(module, !holds);
        return valueOf(value);
    }

    Id evaluatePhi(Id phi) {
        Id common = Id::None;
        for (uint32_t i = 0; i < module.count(phi); i += 2) {
            const uint32_t from = cfg->number(module.arg(phi, i + 1));
            if (from == Cfg::none || (!flows[from].takesAll && flows[from].takes != module.parent(phi))) continue;
            const Id value = valueOnEdge(module.arg(phi, i), module.arg(phi, i + 1), module.parent(phi));
            if (!isConstant(module, value) || (common != Id::None && value != common)) return phi;
            common = value;
        }
        return common != Id::None ? common : phi;
    }

    void evaluateBranch(Id branch) {
        const uint32_t block = cfg->blockOf(branch);
        Flow& flow = flows[block];
        const auto bits =
            module.op(branch) == OpBranch ? std::nullopt : constantBits(module, valueOf(module.arg(branch, 0)));
        if (bits) {
            flow.takes = takenTarget(module, branch, *bits);
            reach(cfg->number(flow.takes));
            return;
        }
        flow.takesAll = true;
        values[branch] = branch;
        for (const uint32_t successor : cfg->successors(block)) reach(successor);
    }

    void reach(uint32_t block) {
        if (flows[block].isQueued) {
            // The block itself counts as unvisited while it runs, so a loop of one block comes here too.
            for (const Id phi : module.phis((*cfg)[block].label))
                if (values[phi] != Id::None && values[phi] != phi) changed.push_back(phi);
            return;
        }
        flows[block].isQueued = true;
        blocks.push(block);
    }

    /// Returns whether a branch may have become constant.
    bool rewrite() {
        bool foldsBranch = false;
        for (uint32_t block = 0; block < cfg->size(); ++block) {
            if (!flows[block].isVisited) continue;
            const Id terminator = module.terminator((*cfg)[block].label);
            foldsBranch |= flows[block].takes != Id::None && !flows[block].takesAll && module.count(terminator) > 2;
            for (const Id inst : module.children((*cfg)[block].label)) {
                if (valueOf(inst) != inst)
                    module.replace(inst, valueOf(inst));
                else if (module.op(inst) == OpSelect)
                    foldSelect(inst);
            }
        }
        return foldsBranch;
    }

    void foldSelect(Id select) {
        if (const auto bits = splatBits(module, module.arg(select, 0)))
            forwardValue(module, select, module.arg(select, *bits != 0 ? 1 : 2));
    }

    Module& module;
    ConstantFolder folder;
    const Uses uses;
    IdMap<Id> values;
    const Cfg* cfg = nullptr;
    std::vector<Flow> flows;
    std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> blocks;
    std::vector<Id> changed;
    std::vector<Operand> operands;
};

} // namespace

void propagateConstants(Module& module) { propagateConstants(module, definedFunctions(module)); }

void propagateConstants(Module& module, std::span<const Id> functions) {
    ConstantPropagator propagator(module, functions);
    for (const Id function : functions)
        if (module.entryBlock(function) != Id::None) propagator.run(function);
}

} // namespace muster
