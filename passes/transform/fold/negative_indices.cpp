#include "passes/transform/fold/negative_indices.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {

void hideNegativeIndices(Module& module) {
    IdSet negatives;
    bool hasNegatives = false;
    for (const Id global : module.children(Id::Globals)) {
        const view::IntType type{module, module.type(global)};
        if (module.op(global) == OpConstant && type && type.isSigned() &&
            signExtend(constantBits(module, global).value_or(0), type.width()) < 0)
            hasNegatives |= negatives.insert(global);
    }
    if (!hasNegatives) return;
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (!isLogicalPointer(module, inst) || module.op(inst) == OpFunctionCall || isVariable(module.op(inst)))
                return;
            for (uint32_t i = 1; i < module.count(inst); ++i) {
                if (!module.isIdAt(inst, i) || !negatives.contains(module.arg(inst, i))) continue;
                const Id index = module.arg(inst, i);
                const Id type = intType(module, bitWidth(module, module.type(index)));
                module.setOperand(inst, i, makeConstant(module, type, constantBits(module, index).value_or(0)));
            }
        });
    }
}

} // namespace muster
