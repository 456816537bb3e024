#include "passes/inline/spread_non_uniform.hpp"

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
            if (module[inst].inlinedAt == Id::None || module.type(inst) == Id::None || !isResource(inst)) return;
            module.forEachArg(inst, [&](Id arg) {
                if (hasDecoration(module, arg, nonUniform) && isResource(arg))
                    ensureDecoration(module, inst, nonUniform);
            });
        });
    }
}

} // namespace muster
