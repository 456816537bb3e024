#include "passes/transform/fold/spec_defaults.hpp"

#include "ir/decorations.hpp"
#include "ir/spec_values.hpp"
#include "ir/types.hpp"
#include "passes/transform/fold/spec_constants.hpp"

#include <algorithm>

namespace muster {

void setSpecDefaults(Module& module, std::span<const SpecValue> values) {
    for (const Id global : module.children(Id::Globals)) {
        const auto specId = decorationValue(module, global, spv::Decoration::SpecId);
        const auto stated =
            std::find_if(values.rbegin(), values.rend(), [&](const SpecValue& value) { return value.id == specId; });
        if (stated == values.rend()) continue;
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
