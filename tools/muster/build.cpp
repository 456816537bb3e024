#include "driver/project/build.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "tools/muster/compile.hpp"
#include "tools/muster/reporter.hpp"

#include <fmt/format.h>

#include <memory>
#include <optional>

namespace muster::cli {
namespace {

using project::Step;

struct BuildSettings {
    std::string manifest = "muster.toml";
    std::string ninjaFile;
    std::string outputFolder;
    std::string cacheFolder;
    std::optional<uint64_t> cacheMebibytes;
    bool writesBaseline = false;
    ReportFormat format = ReportFormat::Text;
    bool emitNinja = false;
    bool quiet = false;
    PoolOptions pool = InputSettings().pool;
};

/// MUSTER_FLAGS joins each group's arguments, so that it reaches a Ninja file too.
std::vector<driver::Recipe> parseGroups(project::Manifest& manifest) {
    const std::vector<std::string> extra = flagsFromEnvironment();
    std::vector<driver::Recipe> recipes;
    for (project::ShaderGroup& group : manifest.groups) {
        ModuleSettings settings;
        const auto apply = [&](const std::vector<std::string>& words, const Location& origin) {
            try {
                applyModuleFlags(words, settings);
            } catch (Refusal& refusal) {
                refusal.diagnostic.location = origin;
                throw;
            }
        };
        apply(group.arguments, group.location);
        apply(extra, {.file = "MUSTER_FLAGS"});
        group.arguments.insert(group.arguments.end(), extra.begin(), extra.end());
        recipes.push_back(static_cast<const driver::Recipe&>(settings));
    }
    return recipes;
}

Status buildAndReport(project::Build& build, const BuildSettings& settings, bool showsFullPaths) {
    Reporter reporter(settings.format);
    reporter.mergesErrors = true;
    const auto widen = [&](Location& location) {
        if (showsFullPaths && isFile(location.file)) location.file = canonicalPath(location.file);
    };
    const auto reportStep = [&](const Step& step, driver::JobResult outcome) {
        reporter.add(step.firstSource(), std::move(outcome), [&](Diagnostic& diagnostic) {
            if (!step.defines.empty())
                diagnostic.notes.push_back(
                    {{.file = step.firstSource()}, "first seen while building " + step.firstOutput()});
            widen(diagnostic.location);
            for (Note& note : diagnostic.notes) widen(note.location);
        });
    };
    const auto showProgress = [&](const Step& step, size_t compiled, size_t toCompile) {
        if (!settings.quiet)
            reporter.console.showProgress(fmt::format("[{}/{}] {}", compiled, toCompile, step.firstOutput()));
    };
    const project::BuildTotals totals = build.run(
        settings.pool, {reportStep, showProgress, [&](const Diagnostic& remark) { reporter.console.print(remark); }});
    reporter.console.showProgress("");
    reporter.finish();
    const size_t failures = totals.outputs - totals.compiled - totals.cached;
    if (!settings.quiet || failures > 0)
        fmt::print(stderr, "{} outputs: {} compiled, {} from the cache, {} failed{}\n", totals.outputs, totals.compiled,
                   totals.cached, failures,
                   totals.removed > 0 ? fmt::format("; removed {} that nothing makes any more", totals.removed) : "");
    return totals.status;
}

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
    manifest.cacheMebibytes = settings.cacheMebibytes.value_or(manifest.cacheMebibytes);
    const std::string ninjaFile = settings.ninjaFile.empty() ? "build.ninja" : canonicalPath(settings.ninjaFile);
    changeFolder(root);
    std::vector<driver::Recipe> recipes = parseGroups(manifest);
    for (driver::Recipe& recipe : recipes) recipe.writesBaseline |= settings.writesBaseline;
    project::Build build(fileName(path), std::move(manifest), std::move(recipes));
    if (!settings.emitNinja) return buildAndReport(build, settings, moved);
    build.writeNinjaFile(ninjaFile);
    return Status::Ok;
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
                  {"--cache-size", "MIB", "Instead of the manifest's cache_size (default: 1024)",
                   [&to = *settings](const std::string& size) {
                       to.cacheMebibytes = parseCount("--cache-size", size);
                   }},
                  formatFlag(settings->format),
                  {"--write-baseline", "",
                   "Accept all findings, and write them to the baselines that the manifest names",
                   setTo(settings->writesBaseline, true)},
                  {"--emit-ninja", "", "Build nothing; write one command per output to build.ninja, or to FILE.ninja",
                   setTo(settings->emitNinja, true)},
                  {"-q,--quiet", "", "Print diagnostics only", setTo(settings->quiet, true)}},
        .run = [settings] { return runBuild(*settings); }};
    addPoolFlags(command, settings->pool);
    return command;
}

} // namespace muster::cli
