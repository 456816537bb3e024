#include "device/run/shaders.hpp"

#include "device/run/runtime_checks.hpp"
#include "support/files.hpp"

#include <muster/pipeline.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace muster::device {
namespace {

std::string targetEnvOf(const Script& script, const Shader& shader, const Options& options) {
    if (!shader.targetEnv.empty() || shader.source.language == Language::Spirv) return shader.targetEnv;
    if (options.targetEnv.empty() && script.asksFor(VK_KHR_SPIRV_1_4_EXTENSION_NAME)) return "spv1.4";
    return options.targetEnv;
}

Result compileShader(const Script& script, const Shader& shader, const Source& source, Options options) {
    options.targetEnv = targetEnvOf(script, shader, options);
    options.frontEnd.include = [&script, outer = options.frontEnd.include](const std::string& path) {
        const auto file = script.virtualFiles.find(canonicalPath(path));
        if (file != script.virtualFiles.end()) return std::optional(file->second);
        return outer ? outer(path) : std::nullopt;
    };
    Result result = compile(source, options);
    for (Diagnostic& diagnostic : result.diagnostics) moveIntoScript(diagnostic, script, shader);
    return result;
}

/// Each shader has its own target and includes, so it is compiled alone first. Stages may share a module.
void joinStages(const Script& script, const Pipeline& pipeline, const Options& options, std::vector<Words>& modules,
                CompiledShaders& compiled) {
    std::vector<Source> sources;
    std::vector<size_t> sourceOfStage;
    for (size_t index = 0; index < modules.size(); ++index) {
        const std::string bytes(asBytes(modules[index]));
        sourceOfStage.push_back(
            static_cast<size_t>(std::ranges::find(sources, bytes, &Source::contents) - sources.begin()));
        if (sourceOfStage.back() == sources.size())
            sources.push_back({script.shaders[pipeline.shaders[index].shader].source.path, bytes, Language::Spirv});
    }
    PipelineResult whole = compilePipeline(sources, {.level = options.level,
                                                     .check = options.check,
                                                     .validate = options.validate,
                                                     .preserveInterface = options.instrument});
    compiled.status = whole.result.status;
    if (compiled.status == Status::Ok) {
        for (size_t index = 0; index < modules.size(); ++index) modules[index] = whole.modules[sourceOfStage[index]];
        return;
    }
    for (Diagnostic& diagnostic : whole.result.diagnostics) {
        diagnostic.location = {script.path, pipeline.line};
        diagnostic.notes.clear();
        compiled.diagnostics.push_back(std::move(diagnostic));
    }
}

} // namespace

Location placeInScript(Location location, const Script& script, const Shader& shader) {
    if (!shader.isEmbedded || fileName(location.file) != fileName(shader.source.path)) return location;
    location.file = script.path;
    location.line += shader.line;
    return location;
}

void moveIntoScript(Diagnostic& diagnostic, const Script& script, const Shader& shader) {
    const auto move = [&](Location& location) { location = placeInScript(std::move(location), script, shader); };
    if (diagnostic.location.file.empty()) diagnostic.location = {script.path, shader.line};
    move(diagnostic.location);
    for (Note& note : diagnostic.notes) move(note.location);
    if (diagnostic.location.file != script.path)
        diagnostic.notes.push_back({{script.path, shader.line}, fmt::format("in the shader '{}'", shader.name)});
}

CompiledShaders compileShaders(Script& script, Options options, bool joinsStages) {
    CompiledShaders compiled;
    std::map<std::tuple<uint32_t, Stage, std::string>, Words> done;
    for (Pipeline& pipeline : script.pipelines) {
        std::vector<Words> modules;
        for (AttachedShader& attached : pipeline.shaders) {
            const Shader& shader = script.shaders[attached.shader];
            Source source = shader.source;
            const bool picksEntryPoint = source.language == Language::Slang || source.language == Language::Hlsl;
            // Slang calls a lone entry point "main".
            if (picksEntryPoint) source.entry = std::exchange(attached.entry, "main");
            if (source.language != Language::Glsl) source.stage = picksEntryPoint ? attached.stage : Stage::Unknown;
            const auto [module, isNew] = done.try_emplace({attached.shader, source.stage, source.entry});
            if (isNew) {
                options.reportBinding = RuntimeChecks::freePlace(script, done.size());
                Result result = compileShader(script, shader, source, options);
                compiled.status = std::max(compiled.status, result.status);
                module->second = std::move(result.spirv);
                for (Diagnostic& diagnostic : result.diagnostics)
                    if (result.status != Status::Ok) compiled.diagnostics.push_back(std::move(diagnostic));
            }
            modules.push_back(module->second);
        }
        if (compiled.status == Status::Ok && joinsStages && pipeline.graphics)
            joinStages(script, pipeline, options, modules, compiled);
        std::vector<CompiledStage>& stages = compiled.stages.emplace_back();
        for (size_t index = 0; index < modules.size() && compiled.status == Status::Ok; ++index) {
            const AttachedShader& attached = pipeline.shaders[index];
            stages.emplace_back(modules[index], script.shaders[attached.shader].source.path, attached);
        }
    }
    return compiled;
}

} // namespace muster::device
