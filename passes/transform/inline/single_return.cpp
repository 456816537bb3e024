#include "passes/transform/inline/single_return.hpp"

#include "ir/builder.hpp"
#include "ir/cfg.hpp"
#include "ir/decorations.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/ssa/repair_dominance.hpp"

namespace muster {
namespace {

/// Empty if the function can be pasted as it is.
std::vector<uint32_t> returnsToMerge(const Module& module, const Cfg& cfg) {
    std::vector<uint32_t> returning;
    for (uint32_t block = 0; block < cfg.size(); ++block)
        if (isReturn(module.op(module.terminator(cfg[block].label)))) returning.push_back(block);
    if (returning.size() == 1 && cfg[returning[0]].construct == Cfg::none) returning.clear();
    return returning;
}

class ReturnMerger {
public:
    ReturnMerger(Module& target, Id owner) : module(target), function(owner), cfg(target, owner) {}

    void run() {
        const std::vector<uint32_t> returning = returnsToMerge(module, cfg);
        if (returning.empty()) return;

        wrapBody(module.terminator(cfg[returning.back()].label));
        ladder.resize(cfg.size());
        for (const uint32_t block : returning) replaceReturn(block);
        if (returned == Id::None) return;
        for (uint32_t header = 0; header < cfg.size(); ++header)
            if (ladder[header].test != Id::None) connectTest(header);
        pruneBlocks(module, function);
        repairDominance(module, function);
    }

private:
    /// The new merge block of a loop or switch that a return leaves, which tests the flag.
    struct Rung {
        Id test = Id::None;
        std::vector<Id> returnsFrom{}; ///< The blocks that break to it in place of a return.
    };

    void wrapBody(Id lastReturn) {
        const Id body = module.entryBlock(function);
        const Id entry = module.create(OpLabel);
        module.insertBefore(body, entry);
        for (const Id inst : module.children(body))
            if (isVariable(module.op(inst)) || isDebug(module, inst, DebugOp::FunctionDefinition))
                module.append(entry, inst);
        exit = addBlockAfter(module, module.last(function));
        const Builder start = Builder::atEnd(module, entry, function);
        start.emit(OpSelectionMerge, {exit, spv::SelectionControlMask::MaskNone});
        start.emit(OpSwitch, {uintConstant(module, 0), body});

        const Builder end = Builder::atEnd(module, exit, lastReturn);
        if (module.op(lastReturn) == OpReturn) {
            end.emit(OpReturn);
            return;
        }
        result = addLocalVariable(module, function, module.type(function));
        if (hasDecoration(module, function, spv::Decoration::RelaxedPrecision))
            decorate(module, result, {spv::Decoration::RelaxedPrecision});
        end.emit(OpReturnValue, {end.load(result)});
    }

    /// The header of the outermost construct that a block can leave in one branch; `none` for the wrapper itself.
    uint32_t widestBreak(uint32_t block) const {
        const uint32_t loop = cfg[block].construct == Cfg::none ? Cfg::none : cfg[cfg[block].construct].loop;
        return loop != Cfg::none ? loop : cfg[block].breakable;
    }

    void replaceReturn(uint32_t block) {
        const Id terminator = module.terminator(cfg[block].label);
        const Builder builder = Builder::before(module, terminator);
        if (result != Id::None) builder.store(result, module.arg(terminator, 0));
        const uint32_t left = widestBreak(block);
        if (left == Cfg::none) {
            module.rewrite(terminator, OpBranch, {exit});
            return;
        }
        if (returned == Id::None) {
            returned = addLocalVariable(module, function, boolType(module));
            Builder::beforeExit(module, module.entryBlock(function)).store(returned, boolConstant(module, false));
        }
        builder.store(returned, boolConstant(module, true));
        addTests(left, terminator);
        ladder[left].returnsFrom.push_back(cfg[block].label);
        module.rewrite(terminator, OpBranch, {ladder[left].test});
    }

    /// Gives a construct, and each that the flag leaves after it, an empty block located at the return.
    void addTests(uint32_t header, Id terminator) {
        for (Id from = Id::None; header != Cfg::none; header = widestBreak(header)) {
            Rung& rung = ladder[header];
            if (from != Id::None) rung.returnsFrom.push_back(from);
            if (rung.test != Id::None) return;
            from = rung.test = addBlockAfter(module, cfg[header].label);
            module[rung.test].origin = module[terminator].origin;
        }
    }

    /// Puts the test in front of the construct's merge block, and makes it the merge block.
    void connectTest(uint32_t header) {
        const Rung& rung = ladder[header];
        const uint32_t merge = cfg[header].merge;
        const Id after = cfg[merge].label;
        for (const uint32_t from : cfg.predecessors(merge)) {
            if (from >= merge) continue;
            const Id terminator = module.terminator(cfg[from].label);
            forEachTargetOperand(module, terminator, [&](uint32_t i) {
                if (module.arg(terminator, i) == after) module.setOperand(terminator, i, rung.test);
            });
        }
        module.setOperand(module.mergeInstruction(cfg[header].label), 0, rung.test);
        const Builder builder = Builder::atEnd(module, rung.test, rung.test);
        const uint32_t outer = widestBreak(header);
        const Id onReturn = outer == Cfg::none ? exit : ladder[outer].test;
        if (!cfg[merge].reachable) {
            builder.branch(onReturn);
            return;
        }
        for (const Id phi : module.phis(after)) splitPhi(phi, merge, rung, builder);
        const Id flag = builder.load(returned);
        builder.emit(OpSelectionMerge, {after, spv::SelectionControlMask::MaskNone});
        builder.emit(OpBranchConditional, {flag, onReturn, after});
        // Saying what is known here saves the loops around it their phis.
        const Builder onward = Builder::before(module, module.skip(module.first(after), OpPhi));
        onward.store(returned, boolConstant(module, false));
        if (result != Id::None) onward.store(result, undefined(module, module.type(function)));
    }

    /// Moves the entries that come out of the construct to a phi in its test. A back edge's entry stays.
    void splitPhi(Id phi, uint32_t merge, const Rung& rung, const Builder& builder) {
        std::vector<Operand> moved;
        std::vector<Operand> kept(2);
        for (uint32_t i = 0; i < module.count(phi); i += 2) {
            std::vector<Operand>& list = cfg.number(module.arg(phi, i + 1)) < merge ? moved : kept;
            list.insert(list.end(), {module.arg(phi, i), module.arg(phi, i + 1)});
        }
        const Id unused = undefined(module, module.type(phi));
        for (const Id from : rung.returnsFrom) moved.insert(moved.end(), {unused, from});
        const Id inner = builder.emit(OpPhi, module.type(phi), moved);
        module[inner].decorations = module[phi].decorations;
        kept[0] = inner;
        kept[1] = rung.test;
        module.setOperands(phi, kept);
    }

    Module& module;
    Id function;
    Cfg cfg;
    Id exit = Id::None;
    Id result = Id::None;
    Id returned = Id::None;
    std::vector<Rung> ladder; ///< By header.
};

} // namespace

bool canMakeSingleReturn(const Module& module, Id function) {
    return !isHandleType(module, module.type(function)) || returnsToMerge(module, Cfg(module, function)).empty();
}

void makeSingleReturn(Module& module, Id function) { ReturnMerger(module, function).run(); }

} // namespace muster
