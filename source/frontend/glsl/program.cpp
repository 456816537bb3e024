#include "frontend/glsl/program.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/glsl/emitted_module.hpp"
#include "frontend/glsl/log.hpp"
#include "frontend/glsl/reflection.hpp"
#include "frontend/library.hpp"
#include "support/files.hpp"

#include <bit>
#include <deque>

namespace muster::frontend {
namespace {

EShLanguage glslangStage(Stage stage) {
    // In the order of the stages' bits.
    constexpr EShLanguage stages[] = {EShLangVertex,    EShLangTessControl, EShLangTessEvaluation, EShLangGeometry,
                                      EShLangFragment,  EShLangCompute,     EShLangTask,           EShLangMesh,
                                      EShLangRayGen,    EShLangAnyHit,      EShLangClosestHit,     EShLangMiss,
                                      EShLangIntersect, EShLangCallable};
    return stages[std::countr_zero(static_cast<uint32_t>(stage))];
}

const std::string& textOf(const Request& request, const std::string& path) {
    if (const std::string* text = request.files.find(path)) return *text;
    throw Refusal(RuleId::Io, "there is no such file", "check its name", {.file = path});
}

/// A source file, set up for glslang. It holds what glslang keeps pointers to.
class ShaderFile {
public:
    ShaderFile(const Request& request, const GlslSettings& chosen, const ProgramFile& file, Target target)
        : shader(glslangStage(file.stage)), includer(request, chosen.includeSearch), settings(chosen),
          name(file.path.c_str()), text(textOf(request, file.path).data()),
          length(static_cast<int>(textOf(request, file.path).size())) {
        [[maybe_unused]] static const bool initialized = glslang::InitializeProcess();
        shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
        shader.setPreamble(settings.preamble.c_str());
        nameEntryPoint(request);
        shader.addProcesses(settings.processes);
        for (const auto& step : settings.shaderSteps) step(shader, file.stage);
        std::vector<std::string> bindings;
        for (const auto& [stage, word] : settings.resourceSetBindings)
            if (stage == Stage::Unknown || stage == file.stage) bindings.push_back(word);
        shader.setResourceSetBinding(bindings);
        shader.setDebugInfo(settings.spirv.emitNonSemanticShaderDebugInfo);
        if (!settings.links) shader.setCompileOnly();
        if (!settings.isForVulkan) return;
        shader.setEnvInput(request.language == Language::Hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl,
                           shader.getStage(), glslang::EShClientVulkan, 100);
        // The other tools leave Vulkan's version as it was given, even below what the SPIR-V needs, and -g records it.
        if (settings.defaults != GlslDefaults::Muster)
            target.vulkan = requestedTarget({.targetEnv = request.options.targetEnv}).value_or(target).vulkan;
        shader.setEnvClient(glslang::EShClientVulkan,
                            static_cast<glslang::EShTargetClientVersion>(1 << 22 | target.vulkan << 12));
        shader.setEnvTarget(glslang::EShTargetSpv,
                            static_cast<glslang::EShTargetLanguageVersion>(1 << 16 | target.spirv << 8));
    }

    bool preprocess(std::string& output) {
        const bool succeeded = shader.preprocess(
            &settings.limits, settings.version, settings.profile, settings.forcesVersion, false,
            static_cast<EShMessages>(settings.messages | EShMsgOnlyPreprocessor | EShMsgCascadingErrors), &output,
            includer);
        includer.rethrowFailure();
        return succeeded;
    }

    bool parse() {
        const bool succeeded =
            shader.parse(&settings.limits, settings.version, settings.profile, settings.forcesVersion, false,
                         static_cast<EShMessages>(settings.messages), includer);
        includer.rethrowFailure();
        if (succeeded && settings.spirv.generateDebugInfo) shader.setSourceFile(name);
        return succeeded;
    }

    glslang::TShader shader;
    GlslIncluder includer;

private:
    /// glslang gives GLSL's entry point another name only if it is told the name in the source too.
    void nameEntryPoint(const Request& request) {
        const bool isLibrary = request.role == Role::Library;
        const bool isNamed = isLibrary || !request.entry.empty();
        if (isNamed)
            shader.setEntryPoint(isLibrary ? libraryEntryName : request.entry.c_str());
        else if (request.language == Language::Hlsl && settings.defaults == GlslDefaults::Muster)
            shader.setEntryPoint("main");
        if (!settings.sourceEntry.empty())
            shader.setSourceEntryPoint(settings.sourceEntry.c_str());
        else if (isLibrary || (isNamed && settings.renamesMain && request.language == Language::Glsl))
            shader.setSourceEntryPoint("main");
    }

    const GlslSettings& settings;
    const char* name;
    const char* text;
    int length;
};

} // namespace

Preprocessed preprocessGlsl(const Request& request, const GlslSettings& settings, Stage stage, Target target) {
    const ProgramFile input{request.path, stage};
    ShaderFile file(request, settings, input, target);
    Preprocessed result;
    result.succeeded = file.preprocess(result.text);
    result.hasIncludes = file.includer.hasIncluded();
    parseGlslangLog(file.shader.getInfoLog(), request.path, result.diagnostics);
    return result;
}

Translation compileGlsl(const Request& request, const GlslSettings& settings, Stage stage, Target target) {
    using enum GlslSettings::LastStep;
    const bool isLibrary = request.role == Role::Library;
    const std::vector<ProgramFile> sources =
        settings.program.empty() || isLibrary ? std::vector{ProgramFile{request.path, stage}} : settings.program;
    Translation result;
    std::string listing; // The syntax trees, symbols and reflection that the flags ask for.
    std::deque<ShaderFile> files;
    glslang::TProgram program; // It must die before its shaders.
    bool succeeded = true;
    for (const ProgramFile& source : sources) {
        ShaderFile& file = files.emplace_back(request, settings, source, target);
        succeeded &= file.parse();
        parseGlslangLog(file.shader.getInfoLog(), source.path, result.diagnostics,
                        settings.defaults == GlslDefaults::Glslc);
        listing += file.shader.getInfoDebugLog();
        program.addShader(&file.shader);
    }
    if (succeeded && settings.links && settings.lastStep != Parse) {
        succeeded =
            program.link(static_cast<EShMessages>(settings.messages)) && (!settings.isForVulkan || program.mapIO());
        const size_t firstOfLink = result.diagnostics.size();
        parseGlslangLog(program.getInfoLog(), request.path, result.diagnostics);
        for (Diagnostic& each : std::span(result.diagnostics).subspan(firstOfLink))
            if (settings.defaults == GlslDefaults::Glslang && each.severity == Severity::Error)
                each.rule = nameOf(RuleId::LinkError);
        listing += program.getInfoDebugLog();
        if (succeeded && settings.reflection) listing += describeReflection(program, *settings.reflection);
    }
    if (!succeeded) return result;
    if (!isLibrary && !listing.empty() && request.options.frontEnd.sideFile)
        request.options.frontEnd.sideFile(glslangListingName, listing);
    result.needsNoModule = settings.lastStep != Emit;
    if (result.needsNoModule) return result;

    spv::SpvBuildLogger logger;
    glslang::SpvOptions spirv = settings.spirv;
    glslang::GlslangToSpv(settings.links ? *program.getIntermediate(glslangStage(stage))
                                         : *files[0].shader.getIntermediate(),
                          result.words, &logger, &spirv);
    if (RawModule module(result.words); dropMisplacedNonWritable(module)) result.words = module.words();
    parseGlslangLog(logger.getAllMessages(), request.path, result.diagnostics);
    return result;
}

} // namespace muster::frontend
