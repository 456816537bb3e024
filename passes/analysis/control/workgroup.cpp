#include "passes/analysis/control/workgroup.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/memory/access_path.hpp"

#include <algorithm>
#include <initializer_list>
#include <unordered_set>
#include <vector>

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
    const auto takeConstant = [&](uint32_t axis, Id extent) {
        size[axis] = static_cast<uint32_t>(constantBits(module, extent).value_or(0));
        specialized[axis] = has(factsOf(module.op(extent)), Fact::SpecConstant) ? extent : Id::None;
    };
    for (const Id each : declared.modes.of(entryFunction(module, entryPoint))) {
        const view::ExecutionMode mode{module, each};
        if (mode.mode() == spv::ExecutionMode::OutputVertices && isPatch) size = {mode.literalParameter(0), 1, 1};
        for (uint32_t axis = 0; axis < 3; ++axis) {
            if (mode.mode() == spv::ExecutionMode::LocalSizeId) takeConstant(axis, mode.idParameter(axis));
            if (mode.mode() == spv::ExecutionMode::LocalSize) size[axis] = mode.literalParameter(axis);
        }
    }
    if (isPatch || declared.builtIn == Id::None) return;
    const view::CompositeConstruct vector{module, declared.builtIn};
    for (uint32_t axis = 0; axis < 3; ++axis) takeConstant(axis, vector ? vector.parts()[axis] : Id::None);
}

std::optional<spv::BuiltIn> builtInOf(const Module& module, Id variable) {
    const auto value = decorationValue(module, variable, spv::Decoration::BuiltIn);
    return value ? std::optional(static_cast<spv::BuiltIn>(*value)) : std::nullopt;
}

// Goes backwards from each instruction that does more than move components about or compute on each by itself.
static uint32_t axesUsedOf(const Module& module, Id function, Parts& parts, std::initializer_list<spv::BuiltIn> ids) {
    const auto isByComponent = [&](Id inst) {
        if (module.op(module.type(inst)) != OpTypeVector) return false;
        return has(factsOf(module, inst), Fact::ElementWise) ||
               (module.op(inst) == OpBitcast && bitWidth(module, module.type(inst)) == 32 &&
                bitWidth(module, module.type(view::Unary{module, inst}.operand())) == 32);
    };
    const auto isMove = [&](Id inst) {
        const Op op = module.op(inst);
        return op == OpCompositeExtract || op == OpCompositeInsert || op == OpCompositeConstruct ||
               op == OpVectorShuffle || isByComponent(inst);
    };
    std::vector<Part> used;
    const auto useOperands = [&](Id inst) {
        module.forEachArg(inst, [&](Id arg) {
            if (module.op(arg) != OpLoad && !isMove(arg)) return;
            for (uint32_t i = 0; i < componentCount(module, module.type(arg)); ++i)
                used.push_back(parts.component(arg, i));
        });
    };
    module.forEachInstruction(function, [&](Id inst) {
        if (!isMove(inst) && !isDebugInfo(module, inst)) useOperands(inst);
    });

    uint32_t axes = 0;
    AccessPath path;
    for (std::unordered_set<uint64_t> seen; !used.empty();) {
        const Part part = used.back();
        used.pop_back();
        if (const view::Load load{module, part.value}) {
            path.trace(module, load.pointer());
            const auto builtIn = builtInOf(module, path.base);
            if (std::ranges::count(ids, builtIn) == 0) continue;
            const uint64_t axis = !path.indices.empty()      ? constantBits(module, path.indices[0]).value_or(3)
                                  : part.path != Path::Whole ? parts.head(part.path)
                                                             : 3;
            axes |= axis < 3 ? 1U << axis : 7U;
        } else if (!isMove(part.value) || !seen.insert(part.key()).second) {
            continue;
        } else if (const Part earlier = parts.step(part); earlier != part) {
            used.push_back(earlier);
        } else if (isByComponent(part.value)) {
            module.forEachArg(part.value, [&](Id arg) { used.push_back(parts.operand(part, arg)); });
        } else {
            useOperands(part.value);
        }
    }
    return axes;
}

uint32_t axesInUse(const Module& module, Id function, Parts& parts) {
    return axesUsedOf(module, function, parts, {spv::BuiltIn::WorkgroupId, spv::BuiltIn::GlobalInvocationId});
}

uint32_t localAxesInUse(const Module& module, Id function, Parts& parts) {
    return axesUsedOf(module, function, parts, {spv::BuiltIn::LocalInvocationId});
}

} // namespace muster::analysis
