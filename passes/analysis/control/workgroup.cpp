#include "passes/analysis/control/workgroup.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster::analysis {

static bool hasWorkgroups(spv::ExecutionModel model) {
    using enum spv::ExecutionModel;
    return model == GLCompute || model == TessellationControl || model == TaskEXT || model == MeshEXT ||
           model == TaskNV || model == MeshNV;
}

SizeDeclarations::SizeDeclarations(const Module& module) : modes(module) {
    for (const Id global : module.children(Id::Globals)) {
        if (module[global].decorations == Id::None || isVariable(module.op(global))) continue;
        if (builtInOf(module, global) == spv::BuiltIn::WorkgroupSize)
            builtIn = builtIn == Id::None ? global : Id::Globals;
    }
}

Workgroup::Workgroup(const Module& module, Id entryPoint, const SizeDeclarations& declared)
    : model(executionModelOf(module, entryPoint)), exists(hasWorkgroups(model)) {
    if (!exists) return;
    const bool isPatch = model == spv::ExecutionModel::TessellationControl;
    const auto takeConstants = [&](Id holder, uint32_t first) {
        for (uint32_t axis = 0; axis < 3; ++axis) {
            const Id extent = module.arg(holder, first + axis);
            size[axis] = static_cast<uint32_t>(constantBits(module, extent).value_or(0));
            specialized[axis] = has(factsOf(module.op(extent)), Fact::SpecConstant) ? extent : Id::None;
        }
    };
    for (const Id mode : declared.modes.of(entryFunction(module, entryPoint))) {
        const auto kind = module.literal<spv::ExecutionMode>(mode, 1);
        if (kind == spv::ExecutionMode::OutputVertices && isPatch) size = {module.literal(mode, 2), 1, 1};
        if (kind == spv::ExecutionMode::LocalSizeId) takeConstants(mode, 2);
        if (kind == spv::ExecutionMode::LocalSize)
            size = {module.literal(mode, 2), module.literal(mode, 3), module.literal(mode, 4)};
    }
    if (isPatch || declared.builtIn == Id::None) return;
    size = {};
    specialized = {};
    const Op op = module.op(declared.builtIn);
    if (op == OpConstantComposite || op == OpSpecConstantComposite) takeConstants(declared.builtIn, 0);
}

std::optional<spv::BuiltIn> builtInOf(const Module& module, Id variable) {
    const auto value = decorationValue(module, variable, spv::Decoration::BuiltIn);
    return value ? std::optional(static_cast<spv::BuiltIn>(*value)) : std::nullopt;
}

bool isPartial(const Module& module, Id inst) {
    return module.count(inst) > 1 && !module.isIdAt(inst, 1) &&
           module.literal<spv::GroupOperation>(inst, 1) != spv::GroupOperation::Reduce;
}

bool isWorkgroupBarrier(const Module& module, Id inst) {
    const Fact facts = factsOf(module.op(inst));
    return has(facts, Fact::Collective) && !has(facts, Fact::Writes) &&
           constantBits(module, module.arg(inst, 0)) == static_cast<uint64_t>(spv::Scope::Workgroup);
}

} // namespace muster::analysis
