#include "passes/check/barriers/modes.hpp"

#include "ir/types.hpp"
#include "passes/analysis/integers/integers.hpp"
#include "passes/transform/fold/propagate_constants.hpp"
#include "passes/transform/fold/spec_constants.hpp"

namespace muster::analysis {
namespace {

constexpr size_t largestMode = 24;

/// Whether it gives one value to the whole dispatch, whenever it runs, if its operands do. One value for the workgroup
/// is not enough: other workgroups would run, and write in, the code that a case leaves out.
bool isFixedOperation(const Module& module, Id inst) {
    const Op op = module.op(inst);
    if (op == OpVariable) return isReadOnlyBlock(module, inst);
    if (op == OpLoad) return isLogicalPointer(module, module.arg(inst, 0));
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
        const bool isNegated = next == 0 && operation.op == OpINotEqual;
        mode.truth ^= isNegated;
        mode.expression.insert(mode.expression.end(), {static_cast<uint32_t>(isNegated ? OpIEqual : operation.op),
                                                       indexOf(module.type(inst)), operation.count()});
        for (uint32_t i = module.count(inst) - operation.count(); i < module.count(inst); ++i) {
            if (module.isIdAt(inst, i))
                pending.push_back(module.arg(inst, i));
            else
                mode.expression.push_back(module.literal(inst, i));
        }
    }
    return mode;
}

size_t countTests(const Module& module, Id function, const Mode& mode) {
    size_t count = 0;
    for (const Id block : module.blocks(function)) {
        const Id branch = module.terminator(block);
        if (module.op(branch) != OpBranchConditional) continue;
        for (const Id clause : clausesOf(module, module.arg(branch, 0)))
            if (const auto tested = modeOf(module, clause, true); tested && tested->expression == mode.expression)
                ++count;
    }
    return count;
}

Module inMode(Module module, Id function, const Mode& mode) {
    std::vector<std::pair<Id, bool>> known;
    const auto consider = [&](Id inst) {
        if (module.op(module.type(inst)) != OpTypeBool) return;
        if (const auto own = modeOf(module, inst, true); own && own->expression == mode.expression)
            known.emplace_back(inst, own->truth == mode.truth);
    };
    for (const Id global : module.children(Id::Globals)) consider(global);
    module.forEachInstruction(function, consider);
    for (const auto& [inst, truth] : known) module.replace(inst, boolConstant(module, truth));
    foldGlobals(module);
    propagateConstants(module);
    return module;
}

} // namespace muster::analysis
