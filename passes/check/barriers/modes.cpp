#include "passes/check/barriers/modes.hpp"

#include "ir/types.hpp"
#include "passes/analysis/composites/parts.hpp"
#include "passes/analysis/memory/aliasing.hpp"

namespace muster::analysis {
namespace {

constexpr size_t largestMode = 24;

/// Tests that are each other's opposite are one mode, so each comparison is written as a less-than or an equality.
struct PlainComparison {
    Op written;
    Op plain;
    bool isSwapped;
    bool isNegated;
};
constexpr PlainComparison plainComparisons[] = {
    {OpINotEqual, OpIEqual, false, true},
    {OpUGreaterThan, OpULessThan, true, false},
    {OpSGreaterThan, OpSLessThan, true, false},
    {OpUGreaterThanEqual, OpULessThan, false, true},
    {OpSGreaterThanEqual, OpSLessThan, false, true},
    {OpULessThanEqual, OpULessThan, true, true},
    {OpSLessThanEqual, OpSLessThan, true, true},
};

/// Whether it gives one value to the whole dispatch, whenever it runs, if its operands do. One value for the workgroup
/// is not enough: other workgroups would run, and write in, the code that a case leaves out.
bool isFixedOperation(const Module& module, Id inst) {
    const Op op = module.op(inst);
    if (op == OpVariable) return isReadOnlyBlock(module, inst);
    if (op == OpLoad) return isLogicalPointer(module, view::Load{module, inst}.pointer());
    const Fact facts = factsOf(op);
    return has(facts, Fact::Constant | Fact::SpecConstant | Fact::ElementWise) || isAccessChain(op) ||
           op == OpCompositeExtract || op == OpBitcast;
}

/// The parts of a condition that `&&` and `||` join, or the condition itself.
std::vector<Id> clausesOf(const Module& module, Id condition) {
    const Operation operation(module, condition);
    if (operation.op != OpLogicalAnd && operation.op != OpLogicalOr) return {condition};
    return {condition, operation.arg(0), operation.arg(1)};
}

} // namespace

std::optional<Mode> modeOf(const Module& module, Id condition, bool truth) {
    if (const Operation operation(module, condition); operation.op == OpLogicalNot) {
        condition = operation.arg(0);
        truth = !truth;
    }
    if (isConstant(module, condition)) return std::nullopt;
    Mode mode{{}, truth};
    std::vector<Id> pending{condition};
    for (size_t next = 0; next < pending.size(); ++next) {
        const Id inst = pending[next];
        if (next == largestMode || !isFixedOperation(module, inst)) return std::nullopt;
        if (module.isGlobal(inst) && module.op(inst) != OpSpecConstantOp) {
            mode.expression.insert(mode.expression.end(), {0, indexOf(inst)});
            continue;
        }
        const Operation operation(module, inst);
        PlainComparison form{operation.op, operation.op, false, false};
        for (const PlainComparison& each : plainComparisons)
            if (next == 0 && each.written == operation.op) form = each;
        mode.truth ^= form.isNegated;
        mode.expression.insert(mode.expression.end(),
                               {static_cast<uint32_t>(form.plain), indexOf(module.type(inst)), operation.count()});
        for (uint32_t i = 0; i < operation.count(); ++i) {
            if (module.isIdAt(inst, operation.positionOf(i)))
                pending.push_back(operation.arg(form.isSwapped ? 1 - i : i));
            else
                mode.expression.push_back(operation.literal(i));
        }
    }
    return mode;
}

size_t countTests(const Module& module, Id function, const Mode& mode) {
    size_t count = 0;
    for (const Id block : module.blocks(function)) {
        const view::BranchConditional branch{module, module.terminator(block)};
        if (!branch) continue;
        for (const Id clause : clausesOf(module, branch.condition()))
            if (const auto tested = modeOf(module, clause, true); tested && tested->expression == mode.expression)
                ++count;
    }
    return count;
}

std::vector<Specialization::Known> valuesInMode(const Module& module, Id function, const Mode& mode) {
    std::vector<Specialization::Known> known;
    const auto consider = [&](Id inst) {
        if (module.op(module.type(inst)) != OpTypeBool) return;
        if (const auto own = modeOf(module, inst, true); own && own->expression == mode.expression)
            known.push_back({inst, own->truth == mode.truth ? 1U : 0U});
    };
    for (const Id global : module.children(Id::Globals)) consider(global);
    module.forEachInstruction(function, consider);
    return known;
}

} // namespace muster::analysis
