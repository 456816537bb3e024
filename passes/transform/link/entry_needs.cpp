#include "passes/transform/link/entry_needs.hpp"

#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/stage/leftovers.hpp"

namespace muster {
namespace {

/// An invocation of a ray tracing stage may move to another subgroup at a call.
bool changesInRayTracing(const Module& module, Id variable) {
    using enum spv::BuiltIn;
    const spv::BuiltIn builtIn = builtInWithin(module, variable).value_or(Max);
    return builtIn == SubgroupSize || builtIn == SubgroupLocalInvocationId || builtIn == SMIDNV ||
           builtIn == WarpIDNV || (builtIn >= SubgroupEqMask && builtIn <= SubgroupLtMask);
}

/// The Vulkan memory model says this on each load, and not on the variable.
void makeVolatile(Module& module, Id variable, std::span<const Id> functions) {
    if (!hasCapability(module, spv::Capability::VulkanMemoryModel))
        return ensureDecoration(module, variable, spv::Decoration::Volatile);
    for (const Id function : functions) {
        module.forEachInstruction(function, [&](Id inst) {
            if (const view::Load load{module, inst};
                load && module.count(inst) == 1 && basePointer(module, load.pointer()) == variable)
                module.setOperands(inst, {load.pointer(), spv::MemoryAccessMask::Volatile});
        });
    }
}

void qualifyInput(Module& module, Id variable, Stage stage, std::span<const Id> functions) {
    if (stage == Stage::Fragment)
        ensureDecoration(module, variable, spv::Decoration::Flat);
    else if (stage == Stage::Vertex || builtInWithin(module, variable))
        removeDecoration(module, variable, spv::Decoration::Flat);
    if (isRayTracing(stage) && changesInRayTracing(module, variable)) makeVolatile(module, variable, functions);
}

/// A task shader that declares no payload itself doesn't name one when it launches the mesh shaders.
void sendPayload(Module& module, Id payload, std::span<const Id> functions) {
    for (const Id function : functions) {
        module.forEachInstruction(function, [&](Id inst) {
            if (const view::EmitMeshTasks launch{module, inst}; launch && launch.payload() == Id::None)
                module.setOperands(inst, {launch.groupCount(0), launch.groupCount(1), launch.groupCount(2), payload});
        });
    }
}

} // namespace

void declareEntryNeeds(Module& module, std::span<const LinkInput> inputs) {
    using Mode = spv::ExecutionMode;
    const CallGraph graph(module);
    const ExecutionModes modes(module);
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const Id function = entryFunction(module, entryPoint);
        const Stage stage = stageOfEntry(module, entryPoint);
        const std::vector<Id> functions = graph.reachedFrom({&function, 1});
        const Usage usage(module, functions);
        for (const Id variable : usage.integerInputs) qualifyInput(module, variable, stage, functions);

        std::vector<Mode> present;
        for (const Id mode : modes.of(function)) present.push_back(view::ExecutionMode{module, mode}.mode());
        const auto ensure = [&](Mode mode) {
            if (std::find(present.begin(), present.end(), mode) != present.end()) return;
            present.push_back(mode);
            module.append(Id::ExecutionModes, module.create(OpExecutionMode, Id::None, {function, mode}));
        };
        if (usage.modes.depth) ensure(Mode::DepthReplacing);
        for (const Id variable : usage.outputs) {
            if (inputs[inputOf(module, variable)].role == LinkInput::Role::Shader) continue;
            if (builtInWithin(module, variable) == spv::BuiltIn::FragStencilRefEXT)
                ensure(Mode::StencilRefReplacingEXT);
            if (hasDecoration(module, variable, spv::Decoration::XfbBuffer)) ensure(Mode::Xfb);
            if (storageClassOf(module, variable) == spv::StorageClass::TaskPayloadWorkgroupEXT)
                sendPayload(module, variable, functions);
        }
        if (usage.modes.interlock && std::none_of(present.begin(), present.end(), isInterlockMode)) {
            addCapability(module, spv::Capability::FragmentShaderPixelInterlockEXT);
            ensure(Mode::PixelInterlockOrderedEXT);
        }
        if (usage.quadVote != Id::None && inputs[inputOf(module, usage.quadVote)].role != LinkInput::Role::Shader) {
            addExtension(module, "SPV_KHR_maximal_reconvergence");
            ensure(Mode::MaximallyReconvergesKHR);
            if (stage == Stage::Fragment) ensure(Mode::QuadDerivativesKHR);
        }
    }
}

} // namespace muster
