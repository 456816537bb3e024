#include "pipeline/validation.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/call_graph.hpp"
#include "ir/location.hpp"
#include "ir/markers.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "ir/verify/verify_input.hpp"
#include "ir/writer.hpp"
#include "passes/transform/link/check_calls.hpp"
#include "passes/transform/stage/stage_mismatch.hpp"
#include "pipeline/flow_faults.hpp"
#include "pipeline/open_modules.hpp"
#include "pipeline/universal_limits.hpp"
#include "support/text.hpp"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <utility>

namespace muster {
namespace {

struct Rejection {
    std::string message;
    size_t instruction = 0; ///< Counted from 1; 0 if the fault is in none.
};

std::optional<Rejection> askValidator(std::span<const uint32_t> words, spv_target_env environment,
                                      Strictness strictness) {
    spvtools::SpirvTools tools(environment);
    Rejection rejection;
    tools.SetMessageConsumer([&](spv_message_level_t level, const char*, const spv_position_t& at, const char* text) {
        if (level <= SPV_MSG_ERROR) rejection = {std::string(trim(text)), at.index};
    });
    // Whether a layout is allowed depends on the device's features, and muster never changes one.
    spvtools::ValidatorOptions options;
    options.SetScalarBlockLayout(true);
    options.SetWorkgroupScalarBlockLayout(true);
    options.SetAllowLocalSizeId(true);
    options.SetAllowOffsetTextureOperand(true);
    options.SetAllowVulkan32BitBitwise(true);
    options.SetBeforeHlslLegalization(strictness == Strictness::BeforeLegalization);
    options.SetRelaxStructStore(strictness == Strictness::BeforeLegalization);
    options.SetFriendlyNames(false);
    if (tools.Validate(words.data(), words.size(), options)) return std::nullopt;

    Module module;
    try {
        readModule(module, words);
    } catch (const Refusal&) {
        return rejection; // Inputs have been read already, so the fault is in muster's output.
    }
    refusePastUniversalLimits(module);
    // Names cost a second reading of the module, so they are made only for a message.
    options.SetFriendlyNames(true);
    tools.Validate(words.data(), words.size(), options);
    return rejection;
}

std::optional<std::string> errorIn(spv_target_env environment, std::span<const uint32_t> words, Strictness strictness) {
    auto rejection = askValidator(words, environment, strictness);
    return rejection ? std::optional(std::move(rejection->message)) : std::nullopt;
}

/// Before legalization a module breaks many of Vulkan's rules, so those wait for the output.
spv_target_env environmentNamed(const std::string& targetEnv, Strictness strictness) {
    spv_target_env environment = SPV_ENV_VULKAN_1_4;
    if (!targetEnv.empty() && !spvParseTargetEnv(targetEnv.c_str(), &environment))
        throw Refusal(RuleId::Usage, "'" + targetEnv + "' is not a target environment",
                      "use one such as vulkan1.3 or spv1.5");
    return strictness == Strictness::Full ? environment : SPV_ENV_UNIVERSAL_1_6;
}

/// What is wrong with the functions, whichever entry points call them.
std::optional<std::string> functionError(Module module, Strictness strictness) {
    for (const Id section : {Id::EntryPoints, Id::ExecutionModes})
        for (const Id inst : module.children(section)) module.erase(inst);
    addCapability(module, spv::Capability::Linkage);
    return errorIn(SPV_ENV_UNIVERSAL_1_6, writeModule(module), strictness);
}

/// What is wrong with the entry points and their modes, whatever the functions do.
std::optional<std::string> declarationError(Module module, Strictness strictness) {
    for (const Id function : module.children(Id::Functions))
        for (const Id block : module.blocks(function)) module.erase(block);
    for (const Stage stage : stagesOf(module)) {
        // Vulkan would object to variables in the interface that the stage no longer uses once its tests have folded.
        if (auto error = errorIn(SPV_ENV_UNIVERSAL_1_6, writeModule(closedFor(stage, module)), strictness))
            return error;
    }
    return std::nullopt;
}

/// The validator calls these invalid, though a newer one may well take them.
void refuseNewerCapabilities(const Module& module, const std::string& path) {
    for (const Id inst : module.children(Id::Capabilities)) {
        if (nameOf(module.literal<spv::Capability>(inst, 0)) != "unknown") continue;
        throw Refusal(RuleId::UnsupportedInstruction,
                      "capability " + std::to_string(module.literal(inst, 0)) +
                          " is not in the SPIR-V grammar that muster has",
                      "avoid that extension, or build muster with newer SPIRV-Headers and SPIRV-Tools", {.file = path});
    }
}

} // namespace

bool isFitForPasses(const Module& input) {
    return !verifyInput(input) && !isOpen(input) && StageLimits(input).offenders().empty();
}

bool passesOwnVerifier(std::span<const uint32_t> output) {
    Module module;
    readModule(module, output);
    return !verifyInput(module, Unknowns::Trust);
}

size_t longestFunction(const Module& module) {
    size_t longest = 0;
    for (const Id function : module.children(Id::Functions)) {
        size_t blocks = 0;
        for ([[maybe_unused]] const Id block : module.blocks(function)) ++blocks;
        longest = std::max(longest, blocks);
    }
    return longest;
}

std::optional<std::string> validationError(std::span<const uint32_t> words, const std::string& targetEnv,
                                           Strictness strictness) {
    return errorIn(environmentNamed(targetEnv, strictness), words, strictness);
}

std::optional<std::string> inputValidationError(std::span<const uint32_t> words, const std::string& path,
                                                const std::string& targetEnv, Strictness strictness) {
    Module module;
    readModule(module, words, {path});
    const CallGraph refusesCycles(module);
    const bool open = isOpen(module);
    // An open module may be valid as it is, and then its entry points have been checked too.
    auto error = errorIn(open ? SPV_ENV_UNIVERSAL_1_6 : environmentNamed(targetEnv, strictness), words, strictness);
    if (error && open) {
        error = functionError(module, strictness);
        if (!error) error = declarationError(module, strictness);
    }
    return error ? error : strayBackEdge(module);
}

Location placeOfValidationError(std::span<const uint32_t> words, const std::string& path, const std::string& targetEnv,
                                Strictness strictness) {
    Module module;
    readModule(module, words, {path});
    const auto rejection =
        isOpen(module) ? std::nullopt : askValidator(words, environmentNamed(targetEnv, strictness), strictness);
    if (!rejection || rejection->instruction == 0) return {.file = path};
    constexpr size_t headerWords = 5;
    size_t offset = headerWords;
    for (size_t i = 1; i < rejection->instruction && offset < words.size(); ++i)
        offset += words[offset] >> spv::WordCountShift;
    for (uint32_t index = indexOf(Id::FirstInstruction); index < module.size(); ++index) {
        if (module.origin(static_cast<Id>(index)).wordOffset != offset) continue;
        if (Location place = locate(module, static_cast<Id>(index)); place.line != 0) return place;
    }
    return {.file = path};
}

void refuseKnownFaults(std::span<const uint32_t> words, const std::string& path) {
    Module module;
    readModule(module, words, {path});
    refuseNewerCapabilities(module, path);
    refuseFaultyCalls(module);
    if (findMarkers(module, Marker::Stage).empty() && !functionError(module, Strictness::Full))
        StageLimits(module).refuseOffenders();
}

} // namespace muster
