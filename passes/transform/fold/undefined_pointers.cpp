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
            if (!has(factsOf(module.op(inst)), Fact::Reads | Fact::Writes)) return;
            if (module.count(inst) == 0 || !module.isIdAt(inst, 0)) return;
            const Id pointer = module.arg(inst, 0);
            if (!isUndefinedPointer(pointer)) return;
            const Id copy = Builder::before(module, inst).emit(OpCopyObject, module.type(pointer), {pointer});
            module.setOperand(inst, 0, copy);
        });
    }
}

} // namespace muster
