#include "passes/transform/fold/find_known_constants.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/fold/constant_folder.hpp"

#include <span>
#include <vector>

namespace muster {

/// False if an operand is neither a constant nor one of `known`. An instruction set counts as one.
static bool takeKnownOperands(const Module& module, Id inst, const IdMap<Id>& known, std::vector<Operand>& operands) {
    const auto written = module.operands(inst);
    operands.assign(written.begin(), written.end());
    for (Operand& operand : operands) {
        const auto value = static_cast<Id>(operand.word);
        if (!operand.isId || isConstant(module, value) || module.op(value) == OpExtInstImport) continue;
        if (known.get(value) == Id::None) return false;
        operand = known.get(value);
    }
    return true;
}

plan::KnownConstants findKnownConstants(Module& module) {
    ConstantFolder folder(module);
    plan::KnownConstants known;
    std::vector<Operand> operands;
    // Globals are in no order, so each waits on a stack for those that it is made from.
    IdSet visited;
    for (const Id global : module.children(Id::Globals)) {
        for (std::vector<Id> stack{global}; !stack.empty();) {
            const Id top = stack.back();
            const Op op = module.op(top);
            if (has(factsOf(op), Fact::SpecConstant) && visited.insert(top)) {
                module.forEachArg(top, [&](Id part) { stack.push_back(part); });
                continue;
            }
            stack.pop_back();
            if (known.defaults.get(top) != Id::None) continue;
            if (isConstant(module, top)) known.defaults[top] = top;
            if (!visited.contains(top) || !takeKnownOperands(module, top, known.defaults, operands)) continue;
            const Id type = module.type(top);
            Id value = Id::None;
            if (op == OpSpecConstantTrue || op == OpSpecConstantFalse)
                value = boolConstant(module, op == OpSpecConstantTrue);
            if (op == OpSpecConstant) value = module.intern(OpConstant, type, operands);
            if (op == OpSpecConstantComposite) value = folder.fold(OpCompositeConstruct, type, operands);
            if (const view::SpecConstantOp operation{module, top})
                value = folder.fold(operation.opcode(), type,
                                    std::span<const Operand>(operands).subspan(view::SpecConstantOp::operandsAt));
            known.defaults[top] = value;
        }
    }
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (module.type(inst) != Id::None && isPure(factsOf(module, inst)) &&
                takeKnownOperands(module, inst, known.folded, operands))
                known.folded[inst] = folder.fold(module.op(inst), module.type(inst), operands);
        });
    }
    return known;
}

} // namespace muster
