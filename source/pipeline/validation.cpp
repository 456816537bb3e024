#include "pipeline/validation.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/call_graph.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "ir/writer.hpp"
#include "passes/transform/link/check_calls.hpp"
#include "passes/transform/stage/markers.hpp"
#include "passes/transform/stage/stage_mismatch.hpp"
#include "pipeline/flow_faults.hpp"
#include "pipeline/open_modules.hpp"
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

/// What is wrong with the entry points and their modes, whatever the functions do.
std::optional<std::string> declarationError(Module module) {
    for (const Id function : module.children(Id::Functions))
        for (const Id block : module.blocks(function)) module.erase(block);
    for (const Stage stage : stagesOf(module)) {
        Module closed = closedFor(stage, module);
        // Vulkan would object to variables in the interface that the stage no longer uses once its tests have folded.
        if (auto error = validate(writeModule(closed), SPV_ENV_UNIVERSAL_1_6)) return error;
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> validateAsLibrary(Module module) {
    for (const Id section : {Id::EntryPoints, Id::ExecutionModes})
        for (const Id inst : module.children(section)) module.erase(inst);
    addCapability(module, spv::Capability::Linkage);
    return validate(writeModule(module), SPV_ENV_UNIVERSAL_1_6);
}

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
    const bool open = isOpen(module);
    // An open module may be valid as it is, and then its entry points have been checked too.
    auto error = open ? validate(words, SPV_ENV_UNIVERSAL_1_6) : validationError(words, targetEnv);
    if (error && open) {
        error = validateAsLibrary(module);
        if (!error) error = declarationError(module);
    }
    return error ? error : strayBackEdge(module);
}

void refuseKnownFaults(std::span<const uint32_t> words, const std::string& path) {
    Module module;
    readModule(module, words, {path});
    refuseFaultyCalls(module);
    if (findMarkers(module, Marker::Stage).empty() && !validateAsLibrary(module)) StageLimits(module).refuseOffenders();
}

} // namespace muster
