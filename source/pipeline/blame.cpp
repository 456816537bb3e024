#include "pipeline/blame.hpp"

#include "diagnostics/refusal.hpp"
#include "diagnostics/stage_names.hpp"
#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/reader.hpp"
#include "ir/writer.hpp"
#include "passes/fold/spec_constants.hpp"
#include "passes/stage/markers.hpp"
#include "passes/stage/stage_rules.hpp"
#include "passes/stage/workgroup_size.hpp"
#include "pipeline/flow_faults.hpp"
#include "pipeline/validation.hpp"
#include "support/text.hpp"

#include <set>

namespace muster {
namespace {

/// Vulkan takes no linkage and wants an entry point, so imports get empty bodies and a library gets an empty kernel.
void closeForVulkan(Module& module) {
    if (module.first(Id::EntryPoints) == Id::None) {
        const Id type = module.intern(OpTypeFunction, Id::None, {voidType(module)});
        const Id kernel = module.create(OpFunction, voidType(module), {spv::FunctionControlMask::MaskNone, type});
        module.append(Id::Functions, kernel);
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
        if (module.literal<spv::Capability>(inst, 0) == spv::Capability::Linkage) module.erase(inst);
}

/// The plain words of an error's first line. Ids and names, which the passes change, are left out.
std::vector<std::string_view> wordingOf(std::string_view error) {
    std::vector<std::string_view> words = split(error.substr(0, error.find('\n')), ' ');
    std::erase_if(words, [](std::string_view word) { return word.find_first_of("0123456789%'") != word.npos; });
    return words;
}

std::set<Stage> stagesOf(const Module& module) {
    std::set<Stage> stages;
    for (const Id entryPoint : module.children(Id::EntryPoints)) stages.insert(stageOfEntry(module, entryPoint));
    return stages;
}

/// Closed for Vulkan, without the entry points and modes of other stages. `Stage::Unknown` keeps none.
Module closedFor(Stage stage, Module module) {
    IdSet ofThisStage;
    IdSet ofOtherStages;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const bool stays = stageOfEntry(module, entryPoint) == stage;
        (stays ? ofThisStage : ofOtherStages).insert(entryFunction(module, entryPoint));
        if (!stays) module.erase(entryPoint);
    }
    for (const Id mode : module.children(Id::ExecutionModes)) {
        const Id function = module.arg(mode, 0);
        const StageSet allowed = stagesOfMode(module.literal<spv::ExecutionMode>(mode, 1));
        const bool fits = ofThisStage.contains(function) && (allowed & static_cast<StageSet>(stage)) != 0;
        if (ofOtherStages.contains(function) && !fits) module.erase(mode);
    }
    closeForVulkan(module);
    return module;
}

/// What is wrong with the declarations of a stage's entry points, whatever they run.
std::optional<std::string> declarationError(Stage stage, Module module) {
    for (const Id entryPoint : module.children(Id::EntryPoints))
        for (const Id block : module.blocks(entryFunction(module, entryPoint))) module.erase(block);
    Module closed = closedFor(stage, std::move(module));
    // Vulkan would object to variables in the interface that the stage no longer uses after its tests have folded.
    return validationError(writeModule(closed), "spv1.6");
}

} // namespace

std::optional<std::string> causeInInput(const std::string& outputError, std::span<const uint32_t> words,
                                        const std::string& path, const std::string& targetEnv) {
    Module module;
    readModule(module, words, {path});
    if (outputError.starts_with("Selection must be structured")) return selectionWithoutMerge(module);
    if (!isOpen(module)) return std::nullopt;
    std::vector<Module> views{module};
    closeForVulkan(views.front());
    // The validator stops at its first error, and one about another stage's entry point may come first.
    for (const Stage stage : stagesOf(module)) views.push_back(closedFor(stage, module));
    for (Module& view : views)
        if (auto error = validationError(writeModule(view), targetEnv);
            error && wordingOf(*error) == wordingOf(outputError))
            return error;
    return std::nullopt;
}

std::optional<std::string> faultThatNoStageExcuses(std::span<const uint32_t> words, const std::string& path,
                                                   const std::string& targetEnv) {
    Module module;
    readModule(module, words, {path});
    if (!isOpen(module)) return std::nullopt;
    Module functionsAlone = closedFor(Stage::Unknown, module);
    if (auto error = validationError(writeModule(functionsAlone), targetEnv)) return error;
    for (const Stage stage : stagesOf(module))
        if (auto error = declarationError(stage, module)) return error;
    return std::nullopt;
}

void refuseInvalidStageValues(std::span<const uint32_t> output, const std::string& outputError,
                              std::span<const uint32_t> words, const std::string& path, const std::string& targetEnv) {
    Module input;
    readModule(input, words, {path});
    const std::vector<Id> markers = findMarkers(input, Marker::Stage);
    if (markers.empty()) return;
    Module linked;
    readModule(linked, output);
    for (const Stage stage : stagesOf(linked)) {
        Module module = closedFor(stage, input);
        for (const Id marker : markers)
            module.replace(marker, makeConstant(module, module.type(marker), static_cast<uint32_t>(stage)));
        foldGlobals(module);
        settleLocalSizes(module);
        // An error about code that the stage never runs may come first.
        for (const auto& error : {validationError(writeModule(module), targetEnv), validateAsLibrary(module)})
            if (error && wordingOf(*error) == wordingOf(outputError))
                throw Refusal("invalid-spirv",
                              "a constant that is computed from the stage is not valid in the " +
                                  std::string(identifierOf(stage)) + " stage: " + *error,
                              "give that length, size or scope a valid value in each stage that uses it",
                              {.file = path});
    }
}

void refuseClashOfInputs(const std::string& error) {
    struct Clash {
        const char* wording;
        const char* rule;
        const char* fix;
    };
    constexpr const char* renumber = "give one of them another location, or declare both alike";
    constexpr const char* apart = "compile each input to its own module with --out-dir";
    constexpr Clash clashes[] = {
        {"conflicting input location", "binding-clash", renumber},
        {"conflicting output location", "binding-clash", renumber},
        {"more than one variable with the", "binding-clash",
         "declare that block or payload alike in each input, or in one only"},
        {"When declaring WorkgroupMemoryExplicitLayoutKHR", "binding-clash",
         "use shared blocks in one input only, and no shared variables in the others"},
        {"TileShadingQCOM capability must not", "incompatible-inputs", apart},
        {"CooperativeMatrixKHR with ScopeWorkgroup", "incompatible-inputs", apart},
        {"VulkanMemoryModel capability must also", "incompatible-inputs", "build all for Vulkan's memory model"},
        {"requires the ShaderViewportIndexLayerEXT", "incompatible-inputs",
         "compile the library for this stage, with GL_ARB_shader_viewport_layer_array"},
    };
    const std::string sentence = error.substr(0, error.find('\n'));
    for (const Clash& clash : clashes)
        if (sentence.find(clash.wording) != std::string::npos)
            throw Refusal(clash.rule, "the inputs don't fit in one module: " + sentence, clash.fix);
}

} // namespace muster
