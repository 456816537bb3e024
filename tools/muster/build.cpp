#include "diagnostics/refusal.hpp"
#include "driver/project/cache.hpp"
#include "driver/project/ninja.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "support/wire.hpp"
#include "tools/muster/batch.hpp"
#include "tools/muster/compile.hpp"
#include "tools/muster/console.hpp"
#include "tools/muster/overwrite_guard.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.h>

#include <memory>
#include <set>

namespace muster::cli {
namespace {

using project::Step;

struct BuildSettings {
    std::string manifest = "muster.toml";
    std::string ninjaFile;
    std::string outputFolder;
    std::string cacheFolder;
    bool emitNinja = false;
    bool quiet = false;
    PoolOptions pool = InputSettings().pool;
};

ModuleSettings parseGroup(const project::ShaderGroup& group) {
    ModuleSettings settings;
    Command command{.name = "compile"};
    addModuleFlags(command, settings);
    try {
        if (!parseArguments(command, group.arguments) || !settings.paths.empty())
            refuseUsage("options holds something that is not a flag",
                        "list files under sources, and write each word as a string of its own");
    } catch (Refusal& refusal) {
        refusal.diagnostic.location = group.location;
        throw;
    }
    return settings;
}

/// Everything of ours that decides an output's bytes. A front end is loaded only if something may need it.
std::string toolIdentity(const std::vector<Source>& sources) {
    std::set<Language> languages;
    for (const Source& source : sources)
        languages.insert(source.language != Language::ByExtension ? source.language
                                                                  : frontend::languageOfPath(source.path));
    static const std::string program = contentHash(readFile(os::ownPath()));
    std::string identity = program + spvSoftwareVersionDetailsString();
    if (languages.contains(Language::Glsl) || languages.contains(Language::ByExtension))
        identity += frontend::glslangVersion();
    if (languages.contains(Language::Slang) || languages.contains(Language::Hlsl)) identity += frontend::slangVersion();
    return identity;
}

/// Works in the manifest's folder, so that no output and no cache key depends on where that is.
class ProjectBuild {
public:
    ProjectBuild(const BuildSettings& given, std::string path, project::Manifest parsed, bool moved)
        : settings(given), manifestPath(std::move(path)), manifest(std::move(parsed)), showFullPaths(moved) {
        for (const project::ShaderGroup& group : manifest.groups) groups.push_back(parseGroup(group));
        steps = project::planSteps(
            manifest, [&](size_t group, const std::string& name) { return outputName(name, groups[group].form()); });
        for (const Step& step : steps)
            sources.push_back(sourceAt(step.source == "-" ? "./-" : step.source, groups[step.group]));
    }

    Status writeNinjaFile(const std::string& path) const {
        const std::string existing = readFileIfPresent(path).value_or("");
        if (!existing.empty() && !existing.starts_with(project::ninjaSignature))
            throw Refusal("usage", "muster didn't write this file, and won't overwrite it",
                          "name another, as in 'muster build --emit-ninja shaders.ninja'", {.file = path});
        std::vector<std::vector<Source>> libraries;
        libraries.reserve(groups.size());
        for (const ModuleSettings& group : groups) libraries.push_back(group.options.libraries);
        writeFileIfChanged(path, project::ninjaFile(manifest, steps, libraries, os::ownPath()));
        return Status::Ok;
    }

    Status run() {
        prepareRecipes();
        project::Cache cache(manifest.cacheFolder);
        const OverwriteGuard guard(sources);
        std::vector<size_t> stale;
        Status status = Status::Ok;
        size_t compiled = 0, cached = 0;
        for (size_t step = 0; step < steps.size(); ++step) {
            std::vector<project::FileState> files;
            if (auto entry = cache.find(recipeOf(step), files)) {
                Result result = resultOf([&] { return deliver(step, std::move(*entry), files, guard); });
                status = std::max(status, result.status);
                cached += result.status == Status::Ok;
                report(step, std::move(result));
            } else {
                stale.push_back(step);
            }
        }
        const Batch batch{.count = stale.size(),
                          .inputs = [&](size_t job) { return std::span(sources).subspan(stale[job], 1); },
                          .options = [&](size_t job) { return optionsOf(stale[job]); },
                          .work = [&](size_t job) { return compileStep(stale[job], cache, guard); },
                          .finished =
                              [&](size_t job, Result result) {
                                  compiled += result.status == Status::Ok;
                                  report(stale[job], std::move(result));
                                  if (!settings.quiet)
                                      console.showProgress(
                                          fmt::format("[{}/{}] {}", job + 1, stale.size(), steps[stale[job]].output));
                              }};
        status = std::max(status, runBatch(batch, settings.pool));
        console.showProgress("");
        console.printPassTimes();
        const size_t failures = steps.size() - compiled - cached;
        if (!settings.quiet || failures > 0)
            fmt::print(stderr, "{} outputs: {} compiled, {} from the cache, {} failed\n", steps.size(), compiled,
                       cached, failures);
        return status;
    }

private:
    void prepareRecipes() {
        std::vector<std::vector<Source>> inputs(groups.size());
        for (size_t step = 0; step < steps.size(); ++step)
            if (step == 0 || steps[step].source != steps[step - 1].source || steps[step].group != steps[step - 1].group)
                inputs[steps[step].group].push_back(sources[step]);
        for (size_t group = 0; group < groups.size(); ++group) {
            const std::vector<Source>& libraries = groups[group].options.libraries;
            inputs[group].insert(inputs[group].end(), libraries.begin(), libraries.end());
            groupRecipes.push_back(toolIdentity(inputs[group]) + wire::pack(manifest.groups[group].arguments) +
                                   wire::pack(groups[group].options.acceptedFindings));
        }
    }

    /// The output's name counts, since it decides the form and the name of a C array.
    std::string recipeOf(size_t index) const {
        const Step& step = steps[index];
        return groupRecipes[step.group] + wire::pack(step.source) + wire::pack(step.defines) + fileName(step.output);
    }

    Options optionsOf(size_t index) const {
        Options options = groups[steps[index].group].options;
        for (const Define& define : steps[index].defines) options.frontEnd.defines.push_back(define);
        return options;
    }

    Result compileStep(size_t step, const project::Cache& cache, const OverwriteGuard& guard) const {
        std::vector<project::FileState> files;
        Options options = optionsOf(step);
        options.frontEnd.include = project::recordingReader(files);
        Result result = compile(sources[step], options);
        if (result.status != Status::Ok) return result;
        project::CacheEntry entry{groups[steps[step].group].encode(result.spirv, steps[step].output),
                                  std::move(result.diagnostics)};
        cache.store(recipeOf(step), files, entry);
        Result delivered = deliver(step, std::move(entry), files, guard);
        delivered.passTimes = std::move(result.passTimes);
        return delivered;
    }

    Result deliver(size_t step, project::CacheEntry entry, const std::vector<project::FileState>& files,
                   const OverwriteGuard& guard) const {
        const std::string& output = steps[step].output;
        if (readFileIfPresent(output) != entry.output) {
            std::vector<std::string> read{fileName(manifestPath), groups[steps[step].group].baseline};
            for (const project::FileState& file : files)
                if (!file.hash.empty()) read.push_back(file.path);
            guard.check(output, read);
            writeFile(output, entry.output);
        }
        return {.diagnostics = std::move(entry.warnings)};
    }

    /// A cause that many permutations share is shown once.
    void report(size_t step, Result result) {
        std::erase_if(result.diagnostics, [&](const Diagnostic& each) {
            return !shown.insert(describe(each.location) + each.message).second;
        });
        for (Diagnostic& diagnostic : result.diagnostics) {
            if (!steps[step].defines.empty())
                diagnostic.notes.push_back(
                    {{.file = steps[step].source}, "first seen while building " + steps[step].output});
            widen(diagnostic.location);
            for (Note& note : diagnostic.notes) widen(note.location);
        }
        console.print(result);
    }

    void widen(Location& location) const {
        if (showFullPaths && isFile(location.file)) location.file = canonicalPath(location.file);
    }

    const BuildSettings& settings;
    std::string manifestPath;
    project::Manifest manifest;
    bool showFullPaths;
    std::vector<ModuleSettings> groups;
    std::vector<std::string> groupRecipes;
    std::vector<Step> steps;
    std::vector<Source> sources;
    Console console;
    std::set<std::string> shown;
};

Status runBuild(const BuildSettings& settings) {
    if (!settings.emitNinja && !settings.ninjaFile.empty())
        refuseUsage(fmt::format("'{}' is not a manifest", settings.ninjaFile), "add --emit-ninja to write it");
    std::string path = isFolder(settings.manifest) ? joinPath(settings.manifest, "muster.toml") : settings.manifest;
    if (path == BuildSettings().manifest && !isFile(path))
        refuseUsage(
            "there is no muster.toml in this folder",
            "name its folder, or write one with these lines: version = 1, [[shader]], sources = [\"shaders/*.comp\"]");
    const std::string root = canonicalPath(folderOf(path));
    const bool moved = root != canonicalPath("");
    if (moved) path = joinPath(root, fileName(path));

    project::Manifest manifest = project::parseManifest(readFile(path), path);
    if (!settings.outputFolder.empty())
        manifest.outputFolder = relativePath(canonicalPath(settings.outputFolder), root);
    if (!settings.cacheFolder.empty()) manifest.cacheFolder = canonicalPath(settings.cacheFolder);
    const std::string ninjaFile = settings.ninjaFile.empty() ? "build.ninja" : canonicalPath(settings.ninjaFile);
    changeFolder(root);
    ProjectBuild build(settings, path, std::move(manifest), moved);
    return settings.emitNinja ? build.writeNinjaFile(ninjaFile) : build.run();
}

} // namespace

Command buildCommand() {
    const auto settings = std::make_shared<BuildSettings>();
    const auto setOperand = [&to = *settings, manifests = 0](const std::string& path) mutable {
        if (extension(path) != ".ninja" && ++manifests > 1)
            refuseUsage("'muster build' reads one manifest", "run it once for each");
        (extension(path) == ".ninja" ? to.ninjaFile : to.manifest) = path;
    };
    Command command{
        .name = "build",
        .summary = "Build every shader and permutation of a project",
        .examples =
            "muster build\nmuster build game/muster.toml --out-dir build/spv -j 8\nmuster build --emit-ninja && ninja",
        .operands = {"manifest", "[MANIFEST] [FILE.ninja]",
                     "The manifest is muster.toml unless another, or its folder, is named.", setOperand},
        .flags = {{"--out-dir", "FOLDER", "Instead of the manifest's out_dir", storeIn(settings->outputFolder)},
                  {"--cache-dir", "FOLDER", "Instead of the manifest's cache_dir", storeIn(settings->cacheFolder)},
                  {"--emit-ninja", "", "Build nothing; write one command per output to build.ninja, or to FILE.ninja",
                   setTo(settings->emitNinja, true)},
                  {"-q,--quiet", "", "Print diagnostics only", setTo(settings->quiet, true)}},
        .run = [settings] { return runBuild(*settings); }};
    addPoolFlags(command, settings->pool);
    return command;
}

} // namespace muster::cli
