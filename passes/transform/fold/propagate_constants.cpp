#include "passes/transform/fold/propagate_constants.hpp"

#include "ir/call_graph.hpp"
#include "ir/cfg.hpp"
#include "ir/forward_value.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/fold/constant_folder.hpp"

#include <functional>
#include <queue>
#include <utility>

namespace muster {
namespace {

/// Wegman and Zadeck's method. It starts by assuming that no block runs, and visits a block only once a branch can lead
/// there. A phi looks only at the edges that have been taken, so a value that stays the same round a loop is found to
/// be constant. A value is unseen (None), a constant, or not constant (itself), and only ever moves in that direction.
class ConstantPropagator {
public:
    explicit ConstantPropagator(Module& target) : module(target), folder(target), values(target.size()) {}

    void run(Id function) {
        const Cfg graph(module, function);
        cfg = &graph;
        flows.assign(graph.size(), {});
        candidates.clear();
        reach(0);
        // Blocks in structured order, so that a phi mostly sees all its forward edges at once.
        while (!blocks.empty()) {
            const uint32_t block = blocks.top();
            blocks.pop();
            visit(block);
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

    struct Reader {
        Id inst;
        uint32_t next;
    };

    Id valueOf(Id id) const { return values.get(id) != Id::None ? values.get(id) : id; }

    /// Only what is taken for a constant can change, so only its readers are kept.
    Id read(Id id, Id reader) {
        if (valueOf(id) != id) {
            readers.push_back({reader, firstReader[id]});
            firstReader[id] = static_cast<uint32_t>(readers.size() - 1);
        }
        return valueOf(id);
    }

    void visit(uint32_t block) {
        flows[block].isQueued = false;
        if (std::exchange(flows[block].isVisited, true)) {
            for (const Id phi : module.phis((*cfg)[block].label)) evaluate(phi);
            return;
        }
        for (const Id inst : module.children((*cfg)[block].label)) {
            evaluate(inst);
            if (valueOf(inst) != inst || module.op(inst) == OpSelect) candidates.push_back(inst);
        }
    }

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
        for (uint32_t i = firstReader.get(inst); i != 0; i = readers[i].next) changed.push_back(readers[i].inst);
    }

    Id evaluateOperation(Id inst) {
        if (!isPure(factsOf(module, inst)) || !folder.honoursDecorations(inst)) return inst;
        operands.clear();
        bool anyIsGlobal = false;
        for (Operand operand : module.operands(inst)) {
            if (operand.isId) {
                operand = read(static_cast<Id>(operand.word), inst);
                anyIsGlobal |= module.isGlobal(static_cast<Id>(operand.word));
            }
            operands.push_back(operand);
        }
        const Id constant = anyIsGlobal ? folder.fold(module.op(inst), module.type(inst), operands) : Id::None;
        return constant != Id::None ? constant : inst;
    }

    /// A condition is known on each edge of its branch. That is how glslang writes `a && b` and `a || b`.
    Id valueOnEdge(Id phi, Id value, Id from) {
        const view::BranchConditional branch{module, module.terminator(from)};
        if (!branch || branch.trueTarget() == branch.falseTarget()) return read(value, phi);
        const Id condition = branch.condition();
        const bool holds = branch.trueTarget() == module.parent(phi);
        if (value == condition) return boolConstant(module, holds);
        if (module.op(condition) == OpLogicalNot && view::Unary{module, condition}.operand() == value)
            return boolConstant(module, !holds);
        return read(value, phi);
    }

    Id evaluatePhi(Id phi) {
        Id common = Id::None;
        const view::Phi incoming{module, phi};
        for (uint32_t i = 0; i < incoming.size(); ++i) {
            const uint32_t from = cfg->number(incoming.block(i));
            if (from == Cfg::none || (!flows[from].takesAll && flows[from].takes != module.parent(phi))) continue;
            const Id value = valueOnEdge(phi, incoming.value(i), incoming.block(i));
            if (!isConstant(module, value) || (common != Id::None && value != common)) return phi;
            common = value;
        }
        return common != Id::None ? common : phi;
    }

    void evaluateBranch(Id branch) {
        const uint32_t block = cfg->blockOf(branch);
        Flow& flow = flows[block];
        const view::Choice choice{module, branch};
        const auto bits = choice ? constantBits(module, read(choice.selector(), branch)) : std::nullopt;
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
        if (!std::exchange(flows[block].isQueued, true)) blocks.push(block);
    }

    /// Returns whether a branch may have become constant.
    bool rewrite() {
        bool foldsBranch = false;
        for (uint32_t block = 0; block < cfg->size(); ++block) {
            if (flows[block].takes != Id::None && !flows[block].takesAll)
                foldsBranch |= module.count(module.terminator((*cfg)[block].label)) > 2;
        }
        for (const Id inst : candidates) {
            if (valueOf(inst) != inst)
                module.replace(inst, valueOf(inst));
            else if (module.op(inst) == OpSelect)
                foldSelect({module, inst});
        }
        return foldsBranch;
    }

    void foldSelect(view::Select select) {
        if (const auto bits = splatBits(module, select.condition()))
            forwardValue(module, select.id, *bits != 0 ? select.ifTrue() : select.ifFalse());
    }

    Module& module;
    ConstantFolder folder;
    IdMap<Id> values;
    IdMap<uint32_t> firstReader;
    std::vector<Reader> readers{1};
    std::vector<Id> candidates; ///< Selects, and what was constant when it was first seen.
    const Cfg* cfg = nullptr;
    std::vector<Flow> flows;
    std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> blocks;
    std::vector<Id> changed;
    std::vector<Operand> operands;
};

} // namespace

void propagateConstants(Module& module) { propagateConstants(module, definedFunctions(module)); }

void propagateConstants(Module& module, std::span<const Id> functions) {
    ConstantPropagator propagator(module);
    for (const Id function : functions)
        if (module.entryBlock(function) != Id::None) propagator.run(function);
}

} // namespace muster
