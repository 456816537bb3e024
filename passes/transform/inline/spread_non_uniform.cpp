#include "passes/transform/inline/spread_non_uniform.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster {

void spreadNonUniform(Module& module) {
    constexpr auto nonUniform = spv::Decoration::NonUniform;
    const auto isResource = [&](Id value) {
        return isLogicalPointer(module, value) || isHandleType(module, module.type(value));
    };
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (module.type(inst) == Id::None || !isResource(inst)) return;
            const bool picksDescriptor = isAccessChain(module.op(inst)) && module.count(inst) > 1 &&
                                         hasDecoration(module, module.arg(inst, 0), spv::Decoration::Binding) &&
                                         module.op(pointeeOf(module, module.arg(inst, 0))) != OpTypeStruct;
            if (picksDescriptor && hasDecoration(module, module.arg(inst, 1), nonUniform))
                ensureDecoration(module, inst, nonUniform);
            module.forEachArg(inst, [&](Id arg) {
                if (hasDecoration(module, arg, nonUniform) && isResource(arg))
                    ensureDecoration(module, inst, nonUniform);
            });
        });
    }
}

} // namespace muster
