#include "diagnostics/refusal.hpp"
#include "frontend/flags.hpp"
#include "frontend/glsl/log.hpp"
#include "frontend/glsl/parameter_directions.hpp"
#include "frontend/languages.hpp"
#include "frontend/library.hpp"
#include "frontend/target.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace muster::frontend {
namespace {

constexpr unsigned newestDefaultVulkan = 3;

EShLanguage glslangStage(Stage stage) {
    // In the order of the stages' bits.
    constexpr EShLanguage stages[] = {EShLangVertex,    EShLangTessControl, EShLangTessEvaluation, EShLangGeometry,
                                      EShLangFragment,  EShLangCompute,     EShLangTask,           EShLangMesh,
                                      EShLangRayGen,    EShLangAnyHit,      EShLangClosestHit,     EShLangMiss,
                                      EShLangIntersect, EShLangCallable};
    return stages[std::countr_zero(static_cast<uint32_t>(stage))];
}

Stage chooseGlslStage(const Request& request) {
    const Stage stage = request.stage != Stage::Unknown ? request.stage : stageOfPragma(request.text());
    if (nameOfStage(stage) != "unknown") return stage;
    if (request.role == Role::Library) return Stage::Compute;
    throw Refusal("usage", "cannot tell this shader's stage",
                  "give --stage, such as --stage comp, or name the file after its stage, as in blur.comp",
                  {.file = request.path});
}

class Includer final : public glslang::TShader::Includer {
public:
    explicit Includer(const Request& served) : request(served) {}

    // glslang tries `includeSystem` when this finds nothing.
    IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
        return open(folderOf(includer), name, depth);
    }

    IncludeResult* includeSystem(const char* name, const char* /*includer*/, size_t depth) override {
        for (const std::string& folder : request.options.frontEnd.includeDirectories)
            if (IncludeResult* found = open(folder, name, depth)) return found;
        return open(std::string(builtInFolder), name, depth);
    }

    void releaseInclude(IncludeResult* result) override { delete result; }

    std::exception_ptr failure; ///< Kept for later, since glslang is built without exceptions.

private:
    IncludeResult* open(const std::string& folder, const char* name, size_t depth) {
        constexpr size_t deepest = 200;
        if (failure) return nullptr;
        try {
            const std::string path = joinPath(folder, name);
            if (depth > deepest)
                throw Refusal("limit", fmt::format("includes are nested more than {} deep", deepest),
                              "add an include guard to the file that includes itself", {.file = path});
            const std::string* text = request.files.find(path);
            return text ? new IncludeResult(path, text->data(), text->size(), nullptr) : nullptr;
        } catch (...) {
            failure = std::current_exception();
            return nullptr;
        }
    }

    const Request& request;
};

struct GlslSettings {
    int forcedVersion = 0;
    EProfile forcedProfile = ENoProfile;
    std::string preamble;
    glslang::SpvOptions spirv;
};

unsigned numberIn(std::string_view text, const std::string& flag) {
    unsigned number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{})
        throw Refusal("usage", fmt::format("{} needs a number, not '{}'", flag, text), "see 'muster compile --help'");
    return number;
}

GlslSettings applyFlags(const Request& request, Stage stage, glslang::TShader& shader) {
    constexpr std::pair<std::string_view, glslang::TResourceType> bindingBases[] = {
        {"-fcbuffer-", glslang::EResUbo},     {"-fubo-", glslang::EResUbo},   {"-fimage-", glslang::EResImage},
        {"-fsampler-", glslang::EResSampler}, {"-fssbo-", glslang::EResSsbo}, {"-ftexture-", glslang::EResTexture},
        {"-fuav-", glslang::EResUav}};
    GlslSettings settings;
    for (const auto flag : flagsFor(Tool::Glslang, request.options.frontEnd.flags)) {
        const std::string& name = flag[0];
        if (name == "-fauto-bind-uniforms") shader.setAutoMapBindings(true);
        if (name == "-fauto-map-locations") shader.setAutoMapLocations(true);
        if (name == "-finvert-y") shader.setInvertY(true);
        if (name == "-fnan-clamp") shader.setNanMinMaxClamp(true);
        if (name == "--source-entrypoint") shader.setSourceEntryPoint(flag[1].c_str());
        if (name == "--glsl-version") shader.setOverrideVersion(static_cast<int>(numberIn(flag[1], name)));
        if (name == "--preamble-text") settings.preamble += flag[1] + "\n";
        if (name.starts_with("-P")) settings.preamble += name.substr(2) + "\n";
        if (name == "-fauto-combined-image-sampler")
            shader.setTextureSamplerTransformMode(EShTexSampTransUpgradeTextureRemoveSampler);
        if (name.starts_with("-gV")) {
            shader.setDebugInfo(true);
            settings.spirv.emitNonSemanticShaderDebugInfo = true;
            settings.spirv.emitNonSemanticShaderDebugSource = name == "-gVS";
        }
        if (name.starts_with("-std=")) {
            settings.forcedVersion = static_cast<int>(numberIn(std::string_view(name).substr(5), "-std"));
            settings.forcedProfile = name.ends_with("es")              ? EEsProfile
                                     : name.ends_with("core")          ? ECoreProfile
                                     : name.ends_with("compatibility") ? ECompatibilityProfile
                                                                       : ENoProfile;
        }
        for (const auto& [prefix, resource] : bindingBases)
            if (name.starts_with(prefix) && (flag.size() == 2 || stageOfName(flag[1]) == stage))
                shader.setShiftBinding(resource, numberIn(flag.back(), name));
    }
    return settings;
}

std::string preambleFor(const Options& options) {
    std::string preamble;
    for (const Define& define : lastDefines(options))
        preamble += fmt::format("#define {} {}\n", define.name, define.value);
    return preamble + "#extension GL_GOOGLE_include_directive : enable\n";
}

Translation compileGlsl(const Request& request, Stage stage, Target target) {
    [[maybe_unused]] static const bool initialized = glslang::InitializeProcess();
    const EShLanguage language = glslangStage(stage);
    const bool library = request.role == Role::Library;
    const char* text = request.text().data();
    const char* name = request.path.c_str();
    const int length = static_cast<int>(request.text().size());

    glslang::TShader shader(language);
    shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
    shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan,
                        static_cast<glslang::EShTargetClientVersion>(1 << 22 | target.vulkan << 12));
    shader.setEnvTarget(glslang::EShTargetSpv,
                        static_cast<glslang::EShTargetLanguageVersion>(1 << 16 | target.spirv << 8));
    if (library || !request.entry.empty()) {
        shader.setEntryPoint(library ? libraryEntryName : request.entry.c_str());
        shader.setSourceEntryPoint("main");
    }
    GlslSettings settings = applyFlags(request, stage, shader);
    settings.spirv.generateDebugInfo = request.wantsLines();
    const std::string preamble =
        preambleFor(request.options) + settings.preamble + std::string(library ? glslLibraryPreamble : "");
    shader.setPreamble(preamble.c_str());

    // With EShMsgDebugInfo the module holds the source text too.
    const auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgDisplayErrorColumn |
                                                   (request.options.debugInfo ? EShMsgDebugInfo : 0U) |
                                                   (library ? EShMsgKeepUncalled : 0U));
    Translation result;
    Includer includer(request);
    const bool forced = settings.forcedVersion != 0;
    const bool parsed = shader.parse(GetDefaultResources(), forced ? settings.forcedVersion : 450,
                                     settings.forcedProfile, forced, false, messages, includer);
    if (includer.failure) std::rethrow_exception(includer.failure);
    parseGlslangLog(shader.getInfoLog(), request.path, result.diagnostics);
    if (!parsed) return result;
    if (request.wantsLines()) shader.setSourceFile(name);

    glslang::TProgram program;
    program.addShader(&shader);
    const auto linking = static_cast<EShMessages>(messages | (library ? EShMsgAST : 0U));
    const bool linked = program.link(linking) && program.mapIO();
    parseGlslangLog(program.getInfoLog(), request.path, result.diagnostics);
    if (!linked) return result;
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(*program.getIntermediate(language), result.words, &logger, &settings.spirv);
    if (library) markInputParameters(program.getInfoDebugLog(), result.words);
    parseGlslangLog(logger.getAllMessages(), request.path, result.diagnostics);
    return result;
}

bool needsNewerTarget(const Translation& translation, Target target) {
    // glslang emits these for any target, and the validator then rejects the module.
    constexpr std::pair<std::string_view, unsigned> oldestSpirv[] = {{"SPV_EXT_descriptor_heap", 2},
                                                                     {"SPV_KHR_vulkan_memory_model", 3},
                                                                     {"SPV_KHR_workgroup_memory_explicit_layout", 4},
                                                                     {"SPV_NV_shader_invocation_reorder", 4},
                                                                     {"SPV_KHR_ray_query", 4}};
    for (const auto& [extension, minor] : oldestSpirv)
        if (target.spirv < minor && asBytes(translation.words).find(extension) != std::string_view::npos) return true;
    // It does the same with this capability, where a shader only reads a subgroup's built-ins.
    constexpr uint32_t subgroups[] = {2 << 16 | 17, 61}; // OpCapability GroupNonUniform
    if (target.spirv < 3 && !std::ranges::search(translation.words, subgroups).empty()) return true;
    return std::any_of(translation.diagnostics.begin(), translation.diagnostics.end(), [](const Diagnostic& each) {
        return each.severity == Severity::Error && lowerCase(each.message).find("spir") != std::string::npos;
    });
}

Translation compileForBestTarget(const Request& request) {
    const Stage stage = chooseGlslStage(request);
    if (const auto target = requestedTarget(request.options)) return compileGlsl(request, stage, *target);
    for (unsigned vulkan = stage > Stage::Compute ? 2 : 0;; ++vulkan) {
        Translation result = compileGlsl(request, stage, vulkanTarget(vulkan));
        if (vulkan == newestDefaultVulkan || !needsNewerTarget(result, vulkanTarget(vulkan))) return result;
    }
}

std::string linkedGlslangVersion() {
    const glslang::Version version = glslang::GetVersion();
    return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

} // namespace

extern "C" const GlslFrontEnd* muster_glsl_front_end() {
    static constexpr GlslFrontEnd frontEnd{compileForBestTarget, linkedGlslangVersion};
    return &frontEnd;
}

} // namespace muster::frontend
