#include "passes/transform/inline/single_return.hpp"

#include "ir/builder.hpp"
#include "ir/cfg.hpp"
#include "ir/decorations.hpp"
#include "ir/views.hpp"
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

/// SPIR-V lets a branch leave only the innermost loop or switch, so a return from deeper down has to break out one
/// construct at a time. The body is wrapped in a switch of one case, whose merge block holds the only return. Each loop
/// or switch that a return leaves gets a new merge block, which tests a flag and breaks again:
///
///     switch (0) {                          the wrapper
///         loop A {
///             loop B {
///                 returned = true ──┐       in place of the return
///             }                     │
///             B's test: ◄───────────┘
///                 if (returned) ────┐
///             B's old merge block   │
///         }                         │
///         A's test: ◄───────────────┘
///             if (returned) ────────┐
///         A's old merge block       │
///     }                             │
///     exit: return result ◄─────────┘
///
/// Returns that leave the same construct share its test. The new edges skip code, so a value may no longer dominate its
/// uses after a test; `repairDominance` mends that at the end.
class ReturnMerger {
public:
    ReturnMerger(Module& target, Id owner) : module(target), function(owner), cfg(target, owner) {}

    void run() {
        const std::vector<uint32_t> returning = returnsToMerge(module, cfg);
        if (returning.empty()) return;

        wrapBody(module.terminator(cfg[returning.back()].label));
        tests.resize(cfg.size());
        for (const uint32_t block : returning) replaceReturn(block);
        if (returned == Id::None) return;
        for (uint32_t header = 0; header < cfg.size(); ++header)
            if (tests[header].block != Id::None) connectTest(header);
        pruneBlocks(module, function);
        repairDominance(module, function);
    }

private:
    /// The new merge block of a loop or switch that a return leaves, which tests the flag.
    struct FlagTest {
        Id block = Id::None;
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
        if (result != Id::None) builder.store(result, view::Return{module, terminator}.value());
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
        tests[left].returnsFrom.push_back(cfg[block].label);
        module.rewrite(terminator, OpBranch, {tests[left].block});
    }

    /// Gives a construct, and each that the flag leaves after it, an empty block located at the return.
    void addTests(uint32_t header, Id terminator) {
        for (Id from = Id::None; header != Cfg::none; header = widestBreak(header)) {
            FlagTest& test = tests[header];
            if (from != Id::None) test.returnsFrom.push_back(from);
            if (test.block != Id::None) return;
            from = test.block = addBlockAfter(module, cfg[header].label);
            module[test.block].origin = module[terminator].origin;
        }
    }

    /// Puts the test in front of the construct's merge block, and makes it the merge block.
    void connectTest(uint32_t header) {
        const FlagTest& test = tests[header];
        const uint32_t merge = cfg[header].merge;
        const Id after = cfg[merge].label;
        for (const uint32_t from : cfg.predecessors(merge)) {
            if (from >= merge) continue;
            const Id terminator = module.terminator(cfg[from].label);
            forEachTargetOperand(module, terminator, [&](uint32_t i) {
                if (module.arg(terminator, i) == after) module.setOperand(terminator, i, test.block);
            });
        }
        module.setOperand(module.mergeInstruction(cfg[header].label), view::Merge::mergeBlockAt, test.block);
        const Builder builder = Builder::atEnd(module, test.block, test.block);
        const uint32_t outer = widestBreak(header);
        const Id onReturn = outer == Cfg::none ? exit : tests[outer].block;
        if (!cfg[merge].reachable) {
            builder.branch(onReturn);
            return;
        }
        for (const Id phi : module.phis(after)) splitPhi(phi, merge, test, builder);
        const Id flag = builder.load(returned);
        builder.emit(OpSelectionMerge, {after, spv::SelectionControlMask::MaskNone});
        builder.emit(OpBranchConditional, {flag, onReturn, after});
        // Saying what is known here saves the loops around it their phis.
        const Builder onward = Builder::before(module, module.skip(module.first(after), OpPhi));
        onward.store(returned, boolConstant(module, false));
        if (result != Id::None) onward.store(result, undefined(module, module.type(function)));
    }

    /// Moves the entries that come out of the construct to a phi in its test. A back edge's entry stays.
    void splitPhi(Id phi, uint32_t merge, const FlagTest& test, const Builder& builder) {
        std::vector<Operand> moved;
        std::vector<Operand> kept(2);
        const view::Phi incoming{module, phi};
        for (uint32_t i = 0; i < incoming.size(); ++i) {
            std::vector<Operand>& list = cfg.number(incoming.block(i)) < merge ? moved : kept;
            list.insert(list.end(), {incoming.value(i), incoming.block(i)});
        }
        const Id unused = undefined(module, module.type(phi));
        for (const Id from : test.returnsFrom) moved.insert(moved.end(), {unused, from});
        const Id inner = builder.emit(OpPhi, module.type(phi), moved);
        module[inner].decorations = module[phi].decorations;
        kept[0] = inner;
        kept[1] = test.block;
        module.setOperands(phi, kept);
    }

    Module& module;
    Id function;
    Cfg cfg;
    Id exit = Id::None;
    Id result = Id::None;
    Id returned = Id::None;
    std::vector<FlagTest> tests; ///< By header.
};

} // namespace

bool canMakeSingleReturn(const Module& module, Id function) {
    return !isHandleType(module, module.type(function)) || returnsToMerge(module, Cfg(module, function)).empty();
}

void makeSingleReturn(Module& module, Id function) { ReturnMerger(module, function).run(); }

} // namespace muster
