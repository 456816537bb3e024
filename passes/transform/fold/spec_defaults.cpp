#include "passes/transform/fold/spec_defaults.hpp"

#include "ir/spec_values.hpp"
#include "ir/types.hpp"
#include "passes/transform/fold/spec_constants.hpp"

namespace muster {

void setSpecDefaults(Module& module, std::span<const SpecValue> values) {
    for (const Id global : module.children(Id::Globals)) {
        const SpecValue* stated = statedValueOf(module, global, values);
        if (stated == nullptr) continue;
        const Id type = module.type(global);
        const Id value = makeConstant(module, type, specValueBits(module, type, *stated));
        const Op op = module.op(value);
        module.rewrite(global,
                       op == OpConstant       ? OpSpecConstant
                       : op == OpConstantTrue ? OpSpecConstantTrue
                                              : OpSpecConstantFalse,
                       module.copyOperands(value));
    }
}

void freezeSpecDefaults(Module& module) {
    for (const Id global : module.children(Id::Globals)) {
        const Op op = module.op(global);
        if (op != OpSpecConstant && op != OpSpecConstantTrue && op != OpSpecConstantFalse) continue;
        const Op frozen = op == OpSpecConstant       ? OpConstant
                          : op == OpSpecConstantTrue ? OpConstantTrue
                                                     : OpConstantFalse;
        module.replace(global, module.intern(frozen, module.type(global), module.copyOperands(global)));
    }
    foldGlobals(module);
}

} // namespace muster
