#include "pipeline/validation.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "ir/writer.hpp"
#include "passes/link/check_calls.hpp"
#include "passes/stage/markers.hpp"
#include "passes/stage/stage_mismatch.hpp"
#include "support/text.hpp"

#include <spirv-tools/libspirv.hpp>

namespace muster {
namespace {

/// The validator has no code of its own for SPIR-V's universal limits, so they are told by its wording.
bool isAboutLimit(std::string_view message) {
    const std::string_view sentence = message.substr(0, message.find('\n'));
    for (const char* wording : {"exceeds the limit", "exceeded the limit", "exceeded the valid limit",
                                "nesting depth exceeded", "Nesting Depth may not", "may not exceed"})
        if (sentence.find(wording) != std::string_view::npos) return true;
    return false;
}

std::optional<std::string> validate(std::span<const uint32_t> words, spv_target_env environment) {
    spvtools::SpirvTools tools(environment);
    std::string messages;
    tools.SetMessageConsumer([&](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR) messages = trim(message);
    });
    // Whether a layout is allowed depends on the device's features, and muster never changes one.
    spvtools::ValidatorOptions options;
    options.SetScalarBlockLayout(true);
    options.SetWorkgroupScalarBlockLayout(true);
    options.SetAllowLocalSizeId(true);
    options.SetAllowOffsetTextureOperand(true);
    options.SetAllowVulkan32BitBitwise(true);
    // Names cost a second reading of the module, so they are made only for a message.
    for (const bool withNames : {false, true}) {
        options.SetFriendlyNames(withNames);
        if (tools.Validate(words.data(), words.size(), options)) return std::nullopt;
        if (isAboutLimit(messages))
            throw Refusal(
                "limit", "the module passes a limit of SPIR-V: " + messages.substr(0, messages.find('\n')),
                "split or flatten that part of the shader; if inlining made it grow, keep the calls with -O0");
    }
    return messages;
}

bool isOpen(const Module& module) {
    return !findMarkers(module, Marker::Stage).empty() || hasCapability(module, spv::Capability::Linkage);
}

std::optional<std::string> validateAsLibrary(Module module) {
    for (const Id section : {Id::EntryPoints, Id::ExecutionModes})
        for (const Id inst : module.children(section)) module.erase(inst);
    addCapability(module, spv::Capability::Linkage);
    return validate(writeModule(module), SPV_ENV_UNIVERSAL_1_6);
}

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

} // namespace

std::optional<std::string> validationError(std::span<const uint32_t> words, const std::string& targetEnv) {
    spv_target_env environment = SPV_ENV_VULKAN_1_4;
    if (!targetEnv.empty() && !spvParseTargetEnv(targetEnv.c_str(), &environment))
        throw Refusal("usage", "'" + targetEnv + "' is not a target environment",
                      "use one such as vulkan1.3 or spv1.5");
    return validate(words, environment);
}

std::optional<std::string> inputValidationError(std::span<const uint32_t> words, const std::string& path,
                                                const std::string& targetEnv) {
    Module module;
    readModule(module, words, {path});
    const CallGraph refusesCycles(module);
    if (!isOpen(module)) return validationError(words, targetEnv);
    // With its entry points it may be valid as it is, and then they have been checked too.
    if (!validate(words, SPV_ENV_UNIVERSAL_1_6)) return std::nullopt;
    return validateAsLibrary(std::move(module));
}

std::optional<std::string> sameErrorInOpenInput(const std::string& outputError, std::span<const uint32_t> words,
                                                const std::string& path, const std::string& targetEnv) {
    Module module;
    readModule(module, words, {path});
    if (!isOpen(module)) return std::nullopt;
    closeForVulkan(module);
    const auto error = validationError(writeModule(module), targetEnv);
    return error && wordingOf(*error) == wordingOf(outputError) ? error : std::nullopt;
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

void refuseKnownFaults(std::span<const uint32_t> words, const std::string& path) {
    Module module;
    readModule(module, words, {path});
    refuseFaultyCalls(module);
    if (findMarkers(module, Marker::Stage).empty() && !validateAsLibrary(module)) StageLimits(module).refuseOffenders();
}

} // namespace muster
