#include "pipeline/open_modules.hpp"

#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/markers.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {

bool isOpen(const Module& module) {
    return !findMarkers(module, Marker::Stage).empty() || hasCapability(module, spv::Capability::Linkage);
}

Id addEmptyKernel(Module& module) {
    const Id type = module.intern(OpTypeFunction, Id::None, {voidType(module)});
    const Id kernel = module.create(OpFunction, voidType(module), {spv::FunctionControlMask::MaskNone, type});
    module.append(Id::Functions, kernel);
    const Id body = module.create(OpLabel);
    module.append(kernel, body);
    Builder::atEnd(module, body).emit(OpReturn);
    return kernel;
}

void closeForVulkan(Module& module) {
    if (module.first(Id::EntryPoints) == Id::None) {
        const Id kernel = addEmptyKernel(module);
        std::vector<Operand> operands{spv::ExecutionModel::GLCompute, kernel};
        appendString(operands, "main");
        module.append(Id::EntryPoints, module.create(OpEntryPoint, Id::None, operands));
        module.append(Id::ExecutionModes,
                      module.create(OpExecutionMode, Id::None, {kernel, spv::ExecutionMode::LocalSize, 1U, 1U, 1U}));
    }
    for (const Id section : {Id::Globals, Id::Functions})
        for (const Id inst : module.children(section))
            if (hasDecoration(module, inst, spv::Decoration::LinkageAttributes))
                removeDecoration(module, inst, spv::Decoration::LinkageAttributes);
    for (const Id function : module.children(Id::Functions)) {
        if (module.entryBlock(function) != Id::None) continue;
        const Id body = module.create(OpLabel);
        module.append(function, body);
        Builder::atEnd(module, body).emit(OpUnreachable);
    }
    for (const Id inst : module.children(Id::Capabilities))
        if (view::Capability{module, inst}.capability() == spv::Capability::Linkage) module.erase(inst);
}

std::set<Stage> stagesOf(const Module& module) {
    std::set<Stage> stages;
    for (const Id entryPoint : module.children(Id::EntryPoints)) stages.insert(stageOfEntry(module, entryPoint));
    return stages;
}

Module closedFor(Stage stage, Module module) {
    IdSet ofThisStage;
    IdSet ofOtherStages;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const bool stays = stageOfEntry(module, entryPoint) == stage;
        (stays ? ofThisStage : ofOtherStages).insert(entryFunction(module, entryPoint));
        if (!stays) module.erase(entryPoint);
    }
    for (const Id mode : module.children(Id::ExecutionModes)) {
        const Id function = view::ExecutionMode{module, mode}.function();
        const StageSet allowed = stagesOfMode(view::ExecutionMode{module, mode}.mode());
        const bool fits = ofThisStage.contains(function) && (allowed & static_cast<StageSet>(stage)) != 0;
        if (ofOtherStages.contains(function) && !fits) module.erase(mode);
    }
    closeForVulkan(module);
    return module;
}

} // namespace muster
