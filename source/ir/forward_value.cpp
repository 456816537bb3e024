#include "ir/forward_value.hpp"

#include "ir/decorations.hpp"

namespace muster {

void forwardValue(Module& module, Id inst, Id value) {
    constexpr auto nonUniform = spv::Decoration::NonUniform;
    if (!hasDecoration(module, inst, nonUniform) || hasDecoration(module, value, nonUniform) ||
        module.isGlobal(value)) {
        module.replace(inst, value);
        return;
    }
    if (module.op(inst) == OpPhi) module.insertBefore(module.skip(inst, OpPhi), inst);
    turnIntoCopy(module, inst, OpCopyObject, value);
}

void turnIntoCopy(Module& module, Id inst, Op op, Id value) {
    module.rewrite(inst, op, {value});
    using enum spv::Decoration;
    for (const auto ofArithmetic : {NoSignedWrap, NoUnsignedWrap, NoContraction, FPFastMathMode, FPRoundingMode})
        removeDecoration(module, inst, ofArithmetic);
}

} // namespace muster
