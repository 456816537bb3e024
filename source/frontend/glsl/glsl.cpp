// Decides what glslang has to be told and the user may have left open: the stage, the target and the limits.
#include "diagnostics/refusal.hpp"
#include "frontend/glsl/emitted_module.hpp"
#include "frontend/glsl/limits.hpp"
#include "frontend/glsl/preprocessed.hpp"
#include "frontend/glsl/program.hpp"
#include "frontend/stubs.hpp"
#include "support/files.hpp"

#include <fmt/format.h>
#include <glslang/SPIRV/disassemble.h>

#include <algorithm>
#include <sstream>

namespace muster::frontend {
namespace {

constexpr unsigned newestDefaultVulkan = 3;

class GlslTranslator {
public:
    explicit GlslTranslator(const Request& asked) : request(asked), settings(readGlslSettings(asked)) {}

    Translation run() {
        if (settings.lastStep == GlslSettings::LastStep::Preprocess) return printPreprocessed();
        if (request.isLanguageGuessed && !statesVersion(preprocessed().text)) refuseUnknownLanguage(request.path);
        const bool hasDefault = settings.defaultStage != Stage::Unknown;
        if (request.isStageGiven || (hasDefault && settings.writtenFor == GlslDefaults::Glslang))
            return compileAs(request.stage);
        if (hasDefault && settings.defaults == GlslDefaults::Muster) {
            // A pragma beats the file's name, but few shaders have one. So the preprocessor is asked only afterwards,
            // and not at all if no file that was read holds the word.
            Translation result = compileAs(settings.defaultStage);
            const Stage stated = request.files.anyHolds("shader_stage") ? statedStage() : Stage::Unknown;
            return stated == Stage::Unknown || stated == settings.defaultStage ? result : compileAs(stated);
        }
        if (const Stage stated = statedStage(); stated != Stage::Unknown) return compileAs(stated);
        if (hasDefault) return compileAs(settings.defaultStage);
        if (request.role == Role::Library) return compileAs(Stage::Compute);
        if (!preprocessed().succeeded && hasMain()) return {.diagnostics = preprocessed().diagnostics};
        if (request.language == Language::Glsl && !hasMain()) return withoutEntryPoint();
        throw Refusal(RuleId::Usage, "cannot tell this shader's stage",
                      fmt::format("give {}comp or another stage, or name the file after its stage, as in blur.comp",
                                  settings.defaults == GlslDefaults::Glslc ? "-fshader-stage=" : "--stage "),
                      {.file = request.path});
    }

    /// Another text, as `run` has had the request's own preprocessed.
    std::string preprocessAlike(const Request& other) const {
        return preprocessGlsl(other, settings, latestStage,
                              requestedTarget(request.options).value_or(vulkanTarget(newestDefaultVulkan)))
            .text;
    }

private:
    /// Before the stage is known, the preprocessor runs as for a vertex shader, as it does in glslc.
    const Preprocessed& preprocessed() {
        const bool knowsStage = request.isStageGiven && settings.defaults != GlslDefaults::Glslc;
        if (!output)
            output = preprocessGlsl(request, settings, knowsStage ? request.stage : Stage::Vertex,
                                    requestedTarget(request.options).value_or(Target{}));
        return *output;
    }

    Stage statedStage() {
        return stageOfPragmas(preprocessed().text, request.path, settings.defaults == GlslDefaults::Glslc);
    }

    std::string mainName() const { return settings.sourceEntry.empty() ? "main" : settings.sourceEntry; }
    bool hasMain() { return declaresVoidFunction(preprocessed().text, mainName()); }

    Translation withoutEntryPoint() const { return {.diagnostics = {lackOfEntryPoint({.file = request.path})}}; }

    Translation printPreprocessed() {
        const Preprocessed& result = preprocessed();
        if (result.succeeded && request.options.frontEnd.sideFile)
            request.options.frontEnd.sideFile(glslangListingName,
                                              settings.defaults == GlslDefaults::Glslang
                                                  ? result.text + "\n"
                                                  : asGlslcPrints(result.text, request.path, result.hasIncludes,
                                                                  settings.forcesVersion ? settings.version : 0));
        return {.diagnostics = result.diagnostics, .needsNoModule = result.succeeded};
    }

    Translation compileAs(Stage stage) {
        latestStage = stage;
        Translation result;
        // A command line of glslc's gets glslc's limits, unless the shader needs the higher ones that are muster's.
        if (settings.writtenFor == GlslDefaults::Glslc) {
            GlslSettings likeGlslc = settings;
            likeGlslc.limits = defaultLimits(GlslDefaults::Glslc);
            result = compileForOldestTarget(likeGlslc, stage);
        }
        if (result.words.empty()) result = compileForOldestTarget(settings, stage);
        if (!result.words.empty() || result.needsNoModule || !isSharedCode(stage, result)) return result;
        return withoutEntryPoint();
    }

    /// Without a target, each Vulkan version is tried until the shader compiles to what that version takes. If none
    /// does, the errors are those of the newest, which aren't about versions.
    Translation compileForOldestTarget(const GlslSettings& chosen, Stage stage) const {
        if (const auto target = requestedTarget(request.options)) return compileGlsl(request, chosen, stage, *target);
        for (unsigned vulkan = stage > Stage::Compute ? 2 : 0;; ++vulkan) {
            const Target target = vulkanTarget(vulkan);
            Translation result = compileGlsl(request, chosen, stage, target);
            const bool fits = !result.words.empty() && oldestSpirvFor(RawModule(result.words)) <= target.spirv;
            if (fits || result.needsNoModule || vulkan == newestDefaultVulkan) return result;
        }
    }

    /// Whether a source has failed because it is no shader. Its name tells what its other errors mean: in a .glsl
    /// file they come from the lack of the shader that includes it, but in a .comp file they are the user's to mend.
    bool isSharedCode(Stage stage, const Translation& failed) const {
        if (request.role == Role::Library || request.language != Language::Glsl || !settings.program.empty())
            return false;
        const Preprocessed inStage = preprocessGlsl(request, settings, stage, vulkanTarget(newestDefaultVulkan));
        if (!inStage.succeeded || declaresVoidFunction(inStage.text, mainName())) return false;
        const bool hasParsed = std::ranges::none_of(failed.diagnostics, [](const Diagnostic& each) {
            return each.severity == Severity::Error && each.location.line != 0;
        });
        return hasParsed || (settings.defaults == GlslDefaults::Muster && stageOfPath(request.path) == Stage::Unknown);
    }

    const Request& request;
    const GlslSettings settings;
    std::optional<Preprocessed> output;
    Stage latestStage = Stage::Vertex;
};

Translation translateInGlslang(const Request& request) {
    GlslTranslator first(request);
    return translateGlslWithStubs(
        request, [&](const Request& each) { return &each == &request ? first.run() : GlslTranslator(each).run(); },
        [&](const Request& marked) { return first.preprocessAlike(marked); });
}

std::string linkedGlslangVersion() {
    const glslang::Version version = glslang::GetVersion();
    return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

std::string linkedGlslangBanner() {
    std::string spirv;
    glslang::GetSpirvVersion(spirv);
    return fmt::format("Glslang Version: {}:{}\nESSL Version: {}\nGLSL Version: {}\nSPIR-V Version {}\n",
                       glslang::GetSpirvGeneratorVersion(), linkedGlslangVersion(), glslang::GetEsslVersionString(),
                       glslang::GetGlslVersionString(), spirv);
}

std::string listAsGlslang(std::span<const uint32_t> words) {
    std::ostringstream listing;
    spv::Disassemble(listing, {words.begin(), words.end()});
    return listing.str();
}

} // namespace

extern "C" const GlslFrontEnd* muster_glsl_front_end() {
    static constexpr GlslFrontEnd frontEnd{.translate = translateInGlslang,
                                           .version = linkedGlslangVersion,
                                           .banner = linkedGlslangBanner,
                                           .generatorVersion = glslang::GetSpirvGeneratorVersion,
                                           .limits = listDefaultLimits,
                                           .listing = listAsGlslang};
    return &frontEnd;
}

} // namespace muster::frontend
