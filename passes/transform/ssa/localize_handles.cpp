#include "passes/transform/ssa/localize_handles.hpp"

#include "ir/types.hpp"

namespace muster {

bool canComputeAgain(const Module& module, Id value) {
    const Op op = module.op(value);
    if (isHandleType(module, module.type(value)))
        return op == OpLoad || op == OpSampledImage || op == OpImage || op == OpCopyObject ||
               op == OpConvertUToAccelerationStructureKHR;
    return isLogicalPointer(module, value) && isPure(factsOf(op)) && op != OpSelect;
}

bool localizeHandles(Module& module) {
    IdSet handleTypes;
    bool hasHandles = false;
    for (const Id global : module.children(Id::Globals))
        if (isHandleType(module, global)) hasHandles |= handleTypes.insert(global);
    if (!hasHandles) return false;
    const size_t sizeBefore = module.size();
    IdMap<Id> latestCopy;
    std::vector<Id> pending;
    const auto localizeOperands = [&](Id inst) {
        pending.push_back(inst);
        while (!pending.empty()) {
            const Id user = pending.back();
            pending.pop_back();
            for (uint32_t i = 0; i < module.count(user); ++i) {
                const Id value = module.isIdAt(user, i) ? module.arg(user, i) : Id::None;
                if (!handleTypes.contains(module.type(value)) || !isLocalValue(module, value) ||
                    module.parent(value) == module.parent(user) || !canComputeAgain(module, value))
                    continue;
                // A copy for a copy can't use an earlier one, which may stand behind it.
                if (user != inst || module.parent(latestCopy.get(value)) != module.parent(user)) {
                    pending.push_back(latestCopy[value] = module.clone(value));
                    module.insertBefore(user, pending.back());
                }
                module.setOperand(user, i, latestCopy.get(value));
            }
        }
    };
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (module.op(inst) == OpPhi || module.op(inst) == OpReturnValue || isDebugInfo(module, inst)) return;
            localizeOperands(inst);
        });
    }
    return module.size() != sizeBefore;
}

} // namespace muster
