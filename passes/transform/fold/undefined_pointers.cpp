#include "passes/transform/fold/undefined_pointers.hpp"

#include "ir/builder.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"

namespace muster {

void hideUndefinedPointers(Module& module) {
    const auto isUndefinedPointer = [&](Id value) {
        return module.op(value) == OpUndef && isLogicalPointer(module, value);
    };
    bool hasAny = false;
    for (const Id global : module.children(Id::Globals)) hasAny |= isUndefinedPointer(global);
    if (!hasAny) return;
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (!has(factsOf(module.op(inst)), Fact::Reads | Fact::Writes) || module.op(inst) == OpFunctionCall) return;
            for (uint32_t i = 0; i < module.count(inst); ++i) {
                if (!module.isIdAt(inst, i) || !isUndefinedPointer(module.arg(inst, i))) continue;
                const Id pointer = module.arg(inst, i);
                module.setOperand(inst, i,
                                  Builder::before(module, inst).emit(OpCopyObject, module.type(pointer), {pointer}));
            }
        });
    }
}

} // namespace muster
