#include "pipeline/blame.hpp"

#include "diagnostics/refusal.hpp"
#include "diagnostics/stage_names.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "ir/writer.hpp"
#include "passes/transform/fold/spec_constants.hpp"
#include "passes/transform/stage/markers.hpp"
#include "passes/transform/stage/workgroup_size.hpp"
#include "pipeline/flow_faults.hpp"
#include "pipeline/open_modules.hpp"
#include "pipeline/validation.hpp"
#include "support/text.hpp"

namespace muster {
namespace {

/// The plain words of an error's first line. Ids and names, which the passes change, are left out.
std::vector<std::string_view> wordingOf(std::string_view error) {
    std::vector<std::string_view> words = split(error.substr(0, error.find('\n')), ' ');
    std::erase_if(words, [](std::string_view word) { return word.find_first_of("0123456789%'") != word.npos; });
    return words;
}

std::optional<std::string> errorLike(const std::string& outputError, Module& module, const std::string& targetEnv) {
    // An error about code that its stage never runs may come first, unless the entry points are gone.
    for (const auto& error : {validationError(writeModule(module), targetEnv), validateAsLibrary(module)})
        if (error && wordingOf(*error) == wordingOf(outputError)) return error;
    return std::nullopt;
}

/// The validator doesn't compute constants, so it first sees a wrong length, size or scope when that is folded.
std::optional<std::string> errorOnceFolded(const std::string& outputError, Module& module,
                                           const std::string& targetEnv) {
    foldGlobals(module);
    if (auto error = errorLike(outputError, module, targetEnv)) return error;
    settleLocalSizes(module);
    return errorLike(outputError, module, targetEnv);
}

} // namespace

std::optional<std::string> causeInInput(const std::string& outputError, std::span<const uint32_t> words,
                                        const std::string& path, const std::string& targetEnv) {
    Module module;
    readModule(module, words, {path});
    if (outputError.starts_with("Selection must be structured")) return selectionWithoutMerge(module);
    // One that is plainly invalid goes through the check of inputs, which has more exact rules.
    if (!isOpen(module) && validationError(words, targetEnv)) return std::nullopt;
    std::vector<Module> views{module};
    closeForVulkan(views.front());
    // The validator stops at its first error, and one about another stage's entry point may come first.
    for (const Stage stage : stagesOf(module)) views.push_back(closedFor(stage, module));
    for (Module& view : views) {
        if (auto error = errorLike(outputError, view, targetEnv)) return error;
        if (auto error = errorOnceFolded(outputError, view, targetEnv)) return error;
    }
    return std::nullopt;
}

std::optional<std::string> faultThatNoStageExcuses(std::span<const uint32_t> words, const std::string& path,
                                                   const std::string& targetEnv) {
    Module module;
    readModule(module, words, {path});
    if (!isOpen(module)) return std::nullopt;
    Module functionsAlone = closedFor(Stage::Unknown, module);
    return validationError(writeModule(functionsAlone), targetEnv);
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
        if (const auto error = errorOnceFolded(outputError, module, targetEnv))
            throw Refusal("invalid-spirv",
                          "a constant that is computed from the stage is not valid in the " +
                              std::string(identifierOf(stage)) + " stage: " + *error,
                          "give that length, size or scope a valid value in each stage that uses it", {.file = path});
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
