#include "passes/transform/stage/workgroup_size.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {

bool isWorkgroupSizeConstant(const Module& module, Id id) {
    return has(factsOf(module.op(id)), Fact::Constant | Fact::SpecConstant) &&
           decorationValue(module, id, spv::Decoration::BuiltIn) == static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize);
}

void setWorkgroupSize(Module& module, Id function, Id size) {
    for (const Id mode : module.children(Id::ExecutionModes)) {
        const auto kind = view::ExecutionMode{module, mode}.mode();
        if (view::ExecutionMode{module, mode}.function() == function &&
            (kind == spv::ExecutionMode::LocalSize || kind == spv::ExecutionMode::LocalSizeId))
            module.erase(mode);
    }
    std::vector<Operand> operands{function, spv::ExecutionMode::LocalSizeId};
    for (uint32_t axis = 0; axis < 3; ++axis) {
        Id extent = constantElement(module, size, axis);
        if (extent == Id::None) {
            extent = module.create(OpSpecConstantOp, elementType(module, module.type(size)),
                                   {OpCompositeExtract, size, axis});
            module.append(Id::Globals, extent);
        }
        operands.emplace_back(extent);
    }
    module.append(Id::ExecutionModes, module.create(OpExecutionModeId, Id::None, operands));
}

void dropWorkgroupSizeBuiltIn(Module& module, Id size) {
    if (!isConstant(module, size)) return removeDecoration(module, size, spv::Decoration::BuiltIn);
    module.replace(size, module.intern(module.op(size), module.type(size), module.copyOperands(size)));
}

bool settleLocalSizes(Module& module) {
    bool anyLeft = false;
    for (const Id mode : module.children(Id::ExecutionModes)) {
        if (view::ExecutionMode{module, mode}.mode() != spv::ExecutionMode::LocalSizeId) continue;
        std::vector<Operand> operands{view::ExecutionMode{module, mode}.function(), spv::ExecutionMode::LocalSize};
        for (uint32_t i = view::ExecutionMode::parametersAt; i < module.count(mode); ++i)
            if (const auto extent = constantBits(module, module.arg(mode, i)))
                operands.emplace_back(static_cast<uint32_t>(*extent));
        if (operands.size() == module.count(mode))
            module.rewrite(mode, OpExecutionMode, operands);
        else
            anyLeft = true;
    }
    return anyLeft;
}

} // namespace muster
