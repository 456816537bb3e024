#include "passes/transform/debug/debug_values.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace muster {
namespace {

constexpr uint32_t describedVariableAt = view::ExtInst::argumentsAt;
constexpr uint32_t describedValueAt = describedVariableAt + 1;
constexpr uint32_t describedExpressionAt = describedVariableAt + 2;
constexpr uint32_t describedIndicesAt = describedVariableAt + 3;

/// The arguments of a DebugGlobalVariable. Those up to the parent are a DebugLocalVariable's too.
constexpr uint32_t globalParentArgument = 5, globalVariableArgument = 7, globalFlagsArgument = 8;

Id expressionOf(Module& module, Id set, Id operation = Id::None) {
    std::vector<Operand> operands{set, DebugOp::Expression};
    if (operation != Id::None) operands.emplace_back(operation);
    return module.intern(OpExtInst, voidType(module), operands);
}

} // namespace

Id describedValue(const Module& module, Id inst) {
    return isDebug(module, inst, DebugOp::Value) && module.count(inst) >= describedIndicesAt
               ? module.arg(inst, describedValueAt)
               : Id::None;
}

void setDescribedValue(Module& module, Id description, Id value) {
    module.setOperand(description, describedValueAt, value);
}

void describeByFirstBits(Module& module, Id description, Id value, uint32_t bitCount) {
    constexpr uint32_t bitPiece = 4;
    if (instructionSetOf(module, description) != InstructionSet::ShaderDebugInfo ||
        module.count(module.arg(description, describedExpressionAt)) != view::ExtInst::argumentsAt)
        return;
    const Id set = view::ExtInst{module, description}.set();
    const Id piece = module.intern(OpExtInst, voidType(module),
                                   {set, DebugOp::Operation, uintConstant(module, bitPiece), uintConstant(module, 0),
                                    uintConstant(module, bitCount)});
    module.setOperand(description, describedExpressionAt, expressionOf(module, set, piece));
    setDescribedValue(module, description, value);
}

IdMap<Id> describedGlobals(const Module& module) {
    IdMap<Id> descriptions;
    for (const Id inst : module.children(Id::Globals)) {
        if (!isDebug(module, inst, DebugOp::GlobalVariable) ||
            instructionSetOf(module, inst) != InstructionSet::ShaderDebugInfo)
            continue;
        const view::ExtInst description{module, inst};
        if (description.arguments().size() > globalFlagsArgument)
            descriptions[description.argument(globalVariableArgument)] = inst;
    }
    return descriptions;
}

Id declareAsLocal(Module& module, Id globalDescription) {
    const view::ExtInst global{module, globalDescription};
    std::vector<Operand> operands{global.set(), DebugOp::LocalVariable};
    for (uint32_t i = 0; i <= globalParentArgument; ++i) operands.emplace_back(global.argument(i));
    operands.emplace_back(global.argument(globalFlagsArgument));
    const Id local = module.intern(OpExtInst, global.type(), operands);
    return module.create(OpExtInst, global.type(),
                         {global.set(), DebugOp::Declare, local, global.argument(globalVariableArgument),
                          expressionOf(module, global.set())});
}

Id describePart(Module& module, Id whole, std::span<const uint32_t> path, Id value) {
    std::vector<Operand> operands = module.copyOperands(whole);
    operands[describedValueAt] = value;
    for (const uint32_t index : path) operands.emplace_back(uintConstant(module, index));
    const Id description = module.clone(whole);
    module.setOperands(description, operands);
    module.insertBefore(whole, description);
    return description;
}

void dropRepeatedDebugValues(Module& module, Id block) {
    using Path = std::vector<uint64_t>;
    // By the variable and the call that it was inlined through. No path in a variable's map starts with another.
    std::map<std::pair<Id, Id>, std::map<Path, Id>> known;
    for (const Id inst : module.children(block)) {
        if (describedValue(module, inst) == Id::None) continue;
        std::map<Path, Id>& parts = known[{module.arg(inst, describedVariableAt), module[inst].inlinedAt}];
        Path path;
        for (uint32_t i = describedIndicesAt; i < module.count(inst); ++i)
            if (const auto index = constantBits(module, module.arg(inst, i))) path.push_back(*index);
        if (describedIndicesAt + path.size() != module.count(inst)) {
            parts.clear();
            continue;
        }
        const auto isRepeatOf = [&](Id earlier) {
            return describedValue(module, earlier) == describedValue(module, inst) &&
                   module.arg(earlier, describedExpressionAt) == module.arg(inst, describedExpressionAt) &&
                   module.sameContent(module.origin(earlier).debugScope, module.origin(inst).debugScope);
        };
        auto inside = parts.lower_bound(path);
        if (inside != parts.end() && inside->first == path && isRepeatOf(inside->second)) {
            module.erase(inst);
            continue;
        }
        while (inside != parts.end() && std::ranges::mismatch(path, inside->first).in1 == path.end())
            inside = parts.erase(inside);
        for (Path around = path; !around.empty(); parts.erase(around)) around.pop_back();
        parts[path] = inst;
    }
}

} // namespace muster
