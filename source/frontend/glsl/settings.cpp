#include "frontend/glsl/settings.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/flags.hpp"
#include "frontend/glsl/limits.hpp"
#include "frontend/glsl/preprocessed.hpp"
#include "frontend/library.hpp"

#include <fmt/format.h>
#include <glslang/build_info.h>

#include <charconv>
#include <span>

// An older Vulkan SDK builds too, and then the flags that its glslang lacks are refused.
#define MUSTER_RECENT_GLSLANG GLSLANG_VERSION_GREATER_OR_EQUAL_TO(16, 6, 0)

namespace muster::frontend {
namespace {

using FlagWords = std::span<const std::string>;
using glslang::TShader;

unsigned numberIn(std::string_view text, const std::string& flag) {
    unsigned number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{})
        throw Refusal(RuleId::Usage, fmt::format("{} needs a number, not '{}'", flag, text),
                      "see 'muster compile --help'");
    return number;
}

unsigned numberAt(FlagWords flag, size_t index) { return numberIn(flag[index], flag[0]); }

/// Flags that set a bit of glslang's messages.
constexpr std::pair<std::string_view, EShMessages> messageFlags[] = {
    {"--absolute-path", EShMsgAbsolutePath},
    {"--cascading-errors", EShMsgCascadingErrors},
    {"--dump-builtin-symbols", EShMsgBuiltinSymbolTable},
    {"--hlsl-16bit-types", EShMsgHlslEnable16BitTypes},
    {"--hlsl-dx9-compatible", EShMsgHlslDX9Compatible},
    {"--hlsl-offsets", EShMsgHlslOffsets},
    {"--keep-uncalled", EShMsgKeepUncalled},
    {"--relaxed-errors", EShMsgRelaxedErrors},
    {"--syntax-tree", EShMsgAST},
#if MUSTER_RECENT_GLSLANG
    {"--lto", EShMsgLinkTimeOptimization},
    {"--relax-set-binding-limits", EShMsgRelaxSetBindingLimits},
    {"--validate-io", EShMsgValidateCrossStageIO},
#endif
};

/// Flags that are a call on each shader.
constexpr std::pair<std::string_view, void (*)(TShader&, FlagWords)> shaderFlags[] = {
    {"-fauto-bind-uniforms", [](TShader& shader, FlagWords) { shader.setAutoMapBindings(true); }},
    {"-fauto-map-locations", [](TShader& shader, FlagWords) { shader.setAutoMapLocations(true); }},
    {"-fauto-combined-image-sampler",
     [](TShader& shader, FlagWords) {
         shader.setTextureSamplerTransformMode(EShTexSampTransUpgradeTextureRemoveSampler);
     }},
    {"-finvert-y", [](TShader& shader, FlagWords) { shader.setInvertY(true); }},
    {"-fnan-clamp", [](TShader& shader, FlagWords) { shader.setNanMinMaxClamp(true); }},
    {"--glsl-version",
     [](TShader& shader, FlagWords flag) { shader.setOverrideVersion(static_cast<int>(numberAt(flag, 1))); }},
    {"--hlsl-dx-position-w", [](TShader& shader, FlagWords) { shader.setDxPositionW(true); }},
    {"--no-storage-format", [](TShader& shader, FlagWords) { shader.setNoStorageFormat(true); }},
    {"--relaxed-vulkan-rules", [](TShader& shader, FlagWords) { shader.setEnvInputVulkanRulesRelaxed(); }},
    {"--set-atomic-counter-block",
     [](TShader& shader, FlagWords flag) {
         shader.setAtomicCounterBlockName(flag[1].c_str());
         shader.setAtomicCounterBlockSet(numberAt(flag, 2));
     }},
    {"--set-block-storage",
     [](TShader& shader, FlagWords flag) {
         shader.addBlockStorageOverride(flag[1].c_str(), flag[2] == "uniform"  ? glslang::EbsUniform
                                                         : flag[2] == "buffer" ? glslang::EbsStorageBuffer
                                                                               : glslang::EbsPushConstant);
     }},
    {"--set-default-uniform-block",
     [](TShader& shader, FlagWords flag) {
         shader.setGlobalUniformBlockName(flag[1].c_str());
         shader.setGlobalUniformSet(numberAt(flag, 2));
         shader.setGlobalUniformBinding(numberAt(flag, 3));
     }},
    {"--uniform-base",
     [](TShader& shader, FlagWords flag) { shader.setUniformLocationBase(static_cast<int>(numberAt(flag, 1))); }},
    {"--uniform-location",
     [](TShader& shader, FlagWords flag) {
         shader.addUniformLocationOverride(flag[1].c_str(), static_cast<int>(numberAt(flag, 2)));
     }},
    {"--enhanced-messages", [](TShader& shader, FlagWords) { shader.setEnhancedMsgs(); }},
#if GLSLANG_VERSION_MAJOR < 17 // That one is to drop HLSL.
    {"--flatten-uniform-arrays", [](TShader& shader, FlagWords) { shader.setFlattenUniformArrays(true); }},
    {"--hlsl-functionality1", [](TShader& shader, FlagWords) { shader.setEnvTargetHlslFunctionality1(); }},
    {"--hlsl-iomap", [](TShader& shader, FlagWords) { shader.setHlslIoMapping(true); }},
#endif
#if MUSTER_RECENT_GLSLANG
    {"--bindings-per-resource-type", [](TShader& shader, FlagWords) { shader.setBindingsPerResourceType(); }},
    {"--discard-is-terminate", [](TShader& shader, FlagWords) { shader.setDiscardIsTerminate(true); }},
#endif
};

constexpr std::pair<std::string_view, glslang::TResourceType> resourceKinds[] = {
    {"cbuffer", glslang::EResUbo}, {"ubo", glslang::EResUbo},
    {"image", glslang::EResImage}, {"sampler", glslang::EResSampler},
    {"ssbo", glslang::EResSsbo},   {"texture", glslang::EResTexture},
    {"uav", glslang::EResUav},
#if MUSTER_RECENT_GLSLANG
    {"as", glslang::EResAs},       {"combined-sampler", glslang::EResCombinedSampler},
#endif
};

/// `stage` and `set` are "all" where the shift isn't for one alone. False if this glslang lacks the kind.
bool addShift(GlslSettings& settings, std::string_view kind, std::string_view stage, unsigned base,
              const std::string& set) {
    for (const auto& [name, resource] : resourceKinds) {
        if (name != kind) continue;
        const std::optional<unsigned> oneSet = set == "all" ? std::nullopt : std::optional(numberIn(set, "a set"));
        settings.shaderSteps.emplace_back([=, type = resource, only = stageOfName(stage)](TShader& shader, Stage its) {
            if (only != Stage::Unknown && only != its) return;
            if (oneSet)
                shader.setShiftBindingForSet(type, base, *oneSet);
            else
                shader.setShiftBinding(type, base);
        });
        return true;
    }
    return false;
}

void forceVersion(GlslSettings& settings, std::string_view standard) {
    settings.forcesVersion = true;
    settings.version = static_cast<int>(numberIn(standard, "-std"));
    settings.profile = standard.ends_with("es")              ? EEsProfile
                       : standard.ends_with("core")          ? ECoreProfile
                       : standard.ends_with("compatibility") ? ECompatibilityProfile
                                                             : ENoProfile;
}

/// The other flags.
constexpr std::pair<std::string_view, void (*)(GlslSettings&, FlagWords)> settingFlags[] = {
    {"-std=", [](GlslSettings& to, FlagWords flag) { forceVersion(to, std::string_view(flag[0]).substr(5)); }},
    {"-P*", [](GlslSettings& to, FlagWords flag) { to.preamble += flag[0].substr(2) + "\n"; }},
    {"--preamble-text", [](GlslSettings& to, FlagWords flag) { to.preamble += flag[1] + "\n"; }},
    {"--source-entrypoint", [](GlslSettings& to, FlagWords flag) { to.sourceEntry = flag[1]; }},
    {"-gV*",
     [](GlslSettings& to, FlagWords flag) {
         to.spirv.emitNonSemanticShaderDebugInfo = true;
         to.spirv.emitNonSemanticShaderDebugSource = flag[0] == "-gVS";
     }},
    {"--command-line",
     []([[maybe_unused]] GlslSettings& to, [[maybe_unused]] FlagWords flag) {
#if MUSTER_RECENT_GLSLANG // Older ones record none of this.
         to.spirv.compilerSignature = "glslang";
         to.spirv.commandLineArguments = flag[1].c_str();
         to.spirv.currentWorkingDirectory = flag[2].c_str();
#endif
     }},
    {"--default-stage", [](GlslSettings& to, FlagWords flag) { to.defaultStage = stageOfName(flag[1]); }},
    {"--default-version", [](GlslSettings& to, FlagWords flag) { to.version = static_cast<int>(numberAt(flag, 1)); }},
    {"--export-functions", [](GlslSettings& to, FlagWords) { to.links = false; }},
    {"--keep-main", [](GlslSettings& to, FlagWords) { to.renamesMain = false; }},
    {"--limits", [](GlslSettings& to, FlagWords flag) { setLimits(to.limits, flag[1]); }},
    {"--no-default-limits", [](GlslSettings& to, FlagWords) { to.limits = {}; }},
    {"--plain-glsl", [](GlslSettings& to, FlagWords) { to.isForVulkan = false; }},
    {"--process", [](GlslSettings& to, FlagWords flag) { to.processes.push_back(flag[1]); }},
    {"--program-file", [](GlslSettings& to, FlagWords flag) { to.program.push_back({flag[2], stageOfName(flag[1])}); }},
    {"--reflection", [](GlslSettings& to, FlagWords flag) { to.reflection = static_cast<int>(numberAt(flag, 1)); }},
    {"--resource-set-binding",
     [](GlslSettings& to, FlagWords flag) { to.resourceSetBindings.emplace_back(stageOfName(flag[1]), flag[2]); }},
    {"--stop-after",
     [](GlslSettings& to, FlagWords flag) {
         using enum GlslSettings::LastStep;
         to.lastStep = flag[1] == "preprocessing" ? Preprocess : flag[1] == "parsing" ? Parse : Link;
     }},
    {"--written-for",
     [](GlslSettings& to, FlagWords flag) {
         to.writtenFor = flag[1] == "glslc" ? GlslDefaults::Glslc : GlslDefaults::Glslang;
     }},
};

/// False if this glslang lacks what the flag asks for.
bool applyGlslangFlag(GlslSettings& settings, FlagWords flag) {
    const std::string_view name = flag[0];
    for (const auto& [known, message] : messageFlags)
        if (name == known) {
            settings.messages |= message;
            return true;
        }
    for (const auto& [known, call] : shaderFlags)
        if (name == known) {
            settings.shaderSteps.emplace_back([flag, step = call](TShader& shader, Stage) { step(shader, flag); });
            return true;
        }
    for (const auto& [known, set] : settingFlags)
        if (isUseOf(known, name)) {
            set(settings, flag);
            return true;
        }
    if (name == "--shift-binding") return addShift(settings, flag[1], flag[2], numberAt(flag, 3), flag[4]);
    return name.ends_with("-binding-base") &&
           addShift(settings, name.substr(2, name.find('-', 2) - 2), flag.size() == 2 ? "all" : flag[1],
                    numberAt(flag, flag.size() - 1), "all");
}

} // namespace

GlslSettings readGlslSettings(const Request& request) {
    const Options& options = request.options;
    GlslSettings settings;
    settings.defaults = options.frontEnd.glslDefaults;
    settings.limits = defaultLimits(settings.defaults);
    for (const Define& define : lastDefines(options))
        settings.preamble += fmt::format("#define {} {}\n", define.name, define.value);
    if (settings.defaults != GlslDefaults::Glslang) settings.preamble += includeExtensionLine;
    if (settings.defaults == GlslDefaults::Muster) {
        settings.defaultStage = request.stage;
    } else {
        settings.version = settings.defaults == GlslDefaults::Glslc ? 110 : 100;
        settings.renamesMain = false;
    }
    if (settings.defaults == GlslDefaults::Glslc) settings.messages |= EShMsgCascadingErrors;

    for (const FlagWords flag : flagsFor(Tool::Glslang, options.frontEnd.flags))
        if (!applyGlslangFlag(settings, flag))
            throw Refusal(RuleId::MissingLibrary, fmt::format("the glslang in this muster lacks {}", flag[0]),
                          "build muster with the glslang that tools/setup installs");

    if (settings.defaults == GlslDefaults::Glslang || settings.writtenFor == GlslDefaults::Glslang)
        settings.includeSearch = settings.lastStep == GlslSettings::LastStep::Parse ? IncludeSearch::Nowhere
                                                                                    : IncludeSearch::BesideAllIncluders;
    if (settings.isForVulkan) settings.messages |= EShMsgSpvRules | EShMsgVulkanRules;
    if (request.language == Language::Hlsl) settings.messages |= EShMsgReadHlsl;
    if (options.debugInfo) settings.messages |= EShMsgDebugInfo; // With it the module holds the source text too.
    if (request.role == Role::Library) {
        settings.messages |= EShMsgKeepUncalled;
        settings.preamble += glslLibraryPreamble;
    }
    settings.spirv.generateDebugInfo = request.wantsLines();
    settings.spirv.compileOnly = !settings.links;
    return settings;
}

} // namespace muster::frontend
