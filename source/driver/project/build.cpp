#include "driver/project/build.hpp"

#include "diagnostics/refusal.hpp"
#include "driver/forms.hpp"
#include "driver/project/ninja.hpp"
#include "driver/project/schedule.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <set>
#include <utility>

namespace muster::project {
namespace {

Language languageOfSource(const Source& prototype, const std::string& path) {
    return prototype.language != Language::ByExtension ? prototype.language : frontend::languageOfPath(path);
}

/// Everything of ours that decides an output's bytes. A front end is loaded only if something may need it.
std::string toolIdentity(const std::set<Language>& languages) {
    static const std::string program = contentHash(readFile(os::ownPath()));
    std::string identity = program + spvSoftwareVersionDetailsString();
    if (languages.contains(Language::Glsl) || languages.contains(Language::ByExtension))
        identity += frontend::glslangVersion();
    if (languages.contains(Language::Slang) || languages.contains(Language::Hlsl)) identity += frontend::slangVersion();
    return identity;
}

std::vector<std::string> toolIdentitiesOf(const std::vector<driver::Recipe>& groups, const std::vector<Step>& steps) {
    std::vector<std::set<Language>> languages(groups.size());
    for (const Step& step : steps)
        for (const Product& product : step.products)
            languages[step.group].insert(languageOfSource(groups[step.group].prototype, product.source));
    std::vector<std::string> identities;
    for (size_t group = 0; group < groups.size(); ++group) {
        for (const Source& library : groups[group].options.libraries)
            languages[group].insert(languageOfSource(library, library.path));
        identities.push_back(toolIdentity(languages[group]));
    }
    return identities;
}

void nameArrays(const std::vector<driver::Recipe>& groups, std::vector<Step>& steps, const std::string& outputFolder) {
    std::vector<Product*> products;
    std::vector<driver::Output> headers;
    for (Step& step : steps) {
        for (Product& product : step.products) {
            driver::Output output = groups[step.group].outputAt(product.output);
            if (output.form != driver::Form::Header || !groups[step.group].arrayName.empty()) continue;
            products.push_back(&product);
            headers.push_back(std::move(output));
        }
    }
    std::vector<driver::Output> renamed = headers;
    std::vector<driver::Output*> pointers;
    for (driver::Output& output : renamed) pointers.push_back(&output);
    driver::distinguishArrays(pointers, outputFolder);
    for (size_t index = 0; index < products.size(); ++index)
        if (renamed[index].name != headers[index].name) products[index]->arrayName = renamed[index].name;
}

} // namespace

Build::Build(std::string manifestFile, Manifest parsed, std::vector<driver::Recipe> parsedGroups)
    : manifestName(std::move(manifestFile)), manifest(std::move(parsed)), groups(std::move(parsedGroups)),
      cache(manifest.cacheFolder) {
    const auto baselineUse = std::ranges::any_of(groups, &driver::Recipe::writesBaseline) ? driver::Baseline::Use::Write
                                                                                          : driver::Baseline::Use::Read;
    for (const driver::Recipe& group : groups)
        if (!group.baseline.empty()) baselines.try_emplace(group.baseline, group.baseline, baselineUse);
    if (baselineUse == driver::Baseline::Use::Write && baselines.empty())
        throw Refusal(RuleId::Usage, "--write-baseline has no file to write",
                      R"(name it in the manifest, as in options = ["--baseline", "baseline.json"])");
    std::set<std::string> earlierOutputs;
    for (const auto& [path, hash] : cache.outputsOf(nameOfBuild())) {
        written[path] = hash;
        earlierOutputs.insert(path);
    }
    steps = planSteps(manifest, earlierOutputs, [&](size_t group, const std::string& name) {
        return driver::outputName(name, groups[group].usualForm());
    });
    nameArrays(groups, steps, manifest.outputFolder);
}

void Build::writeNinjaFile(const std::string& path) const {
    const std::string existing = readFileIfPresent(path).value_or("");
    if (!existing.empty() && !existing.starts_with(ninjaSignature))
        throw Refusal(RuleId::Usage, "muster didn't write this file, and won't overwrite it",
                      "name another, as in 'muster build --emit-ninja shaders.ninja'", {.file = path});
    writeFileIfChanged(path, ninjaFile(manifest, steps, groups, os::ownPath()));
}

BuildTotals Build::run(const PoolOptions& pool, const BuildListener& listener) {
    for (const auto& [path, baseline] : baselines)
        if (const auto advice = baseline.advice()) listener.remark(*advice);
    toolIdentities = toolIdentitiesOf(groups, steps);
    // First, so that a step that still needs one fails, as it would in a clean build.
    BuildTotals totals{.removed = removeOrphans()};
    const driver::OverwriteGuard protection = guard();
    Schedule schedule(steps);
    for (size_t step = 0; step < steps.size(); ++step) {
        totals.outputs += steps[step].products.size();
        for (const Product& product : steps[step].products) schedule.noteInput(step, product.source);
        for (const Source& library : groups[steps[step].group].options.libraries)
            schedule.noteInput(step, library.path);
    }
    const auto mustWait = [&](size_t step, const driver::JobResult& outcome) {
        return std::ranges::count_if(outcome.filesSeen,
                                     [&](const auto& file) { return schedule.noteInput(step, file.path); }) > 0;
    };
    const auto finish = [&](size_t step, driver::JobResult outcome, size_t& successes) {
        deliver(step, outcome, protection);
        const Status status = outcome.result.status;
        schedule.settle(step, status == Status::Ok);
        successes += status == Status::Ok ? steps[step].products.size() : 0;
        totals.status = std::max(totals.status, status);
        listener.stepFinished(steps[step], std::move(outcome));
    };
    size_t started = 0;
    const auto runRound = [&](const std::vector<size_t>& round) {
        cache.forgetHashes();
        std::vector<size_t> stale;
        for (const size_t step : round) {
            if (const auto failed = schedule.failedInputOf(step)) {
                Diagnostic skipped{
                    .severity = Severity::Note,
                    .location = {.file = steps[step].firstSource()},
                    .message = fmt::format("this is not built, since '{}' failed", steps[*failed].firstOutput())};
                finish(step, {.result = {.status = totals.status, .diagnostics = {skipped}}}, totals.compiled);
            } else if (auto outcome = cache.find(recipeOf(step)); !outcome) {
                stale.push_back(step);
            } else if (!mustWait(step, *outcome)) {
                finish(step, std::move(*outcome), totals.cached);
            }
        }
        started += stale.size();
        driver::runInPool(
            stale.size(), [&](size_t index) { return jobOf(stale[index]); }, pool,
            [&](size_t index, driver::JobResult outcome) {
                const size_t step = stale[index];
                if (mustWait(step, outcome)) return;
                if (outcome.result.status == Status::Ok) cache.store(recipeOf(step), outcome);
                finish(step, std::move(outcome), totals.compiled);
                listener.progressed(steps[step], started - stale.size() + index + 1, started);
            });
    };
    const Result ending = driver::resultOf([&] {
        for (auto round = schedule.startRound(); !round.empty(); round = schedule.startRound()) runRound(round);
        for (const auto& [path, baseline] : baselines)
            if (const auto note = baseline.write(driver::Baseline::Coverage::All)) listener.remark(*note);
        return Result{};
    });
    for (const Diagnostic& diagnostic : ending.diagnostics) listener.remark(diagnostic);
    totals.status = std::max(totals.status, ending.status);

    std::vector<driver::FileState> outputs;
    for (const auto& [path, hash] : written) outputs.push_back({path, hash});
    if (!outputs.empty()) cache.storeOutputs(nameOfBuild(), outputs);
    if (totals.compiled > 0 || manifest.cacheMebibytes != Manifest().cacheMebibytes)
        cache.shrinkTo(manifest.cacheMebibytes << 20);
    return totals;
}

/// The output has only its file's name here, so that builds into different folders share the cache.
driver::Job Build::jobOf(size_t index) const {
    const Step& step = steps[index];
    const driver::Recipe& group = groups[step.group];
    driver::Job job{.units = {{.options = group.options}}, .recordsFiles = true};
    driver::Unit& unit = job.units[0];
    if (manifest.groups[step.group].isPipeline) unit.pipeline = PipelineModules::OnePerInput;
    for (const Define& define : step.defines) unit.options.frontEnd.defines.push_back(define);
    for (const Product& product : step.products) {
        unit.inputs.emplace_back(group.prototype).path = product.source;
        driver::Output output = group.outputAt(fileName(product.output));
        if (!product.arrayName.empty()) output.name = product.arrayName;
        group.addOutput(unit, std::move(output));
    }
    if (!group.baseline.empty()) baselines.at(group.baseline).applyTo(job);
    return job;
}

/// In the order of the job's files.
std::vector<std::string> Build::outputsOf(const Step& step) const {
    std::vector<std::string> paths;
    for (const Product& product : step.products) {
        paths.push_back(product.output);
        if (groups[step.group].writesReflection) paths.push_back(driver::reflectionPathOf(product.output));
    }
    return paths;
}

std::string Build::recipeOf(size_t step) const {
    return toolIdentities[steps[step].group] + driver::packJob(jobOf(step));
}

/// Tells apart the builds that share a cache, and stays the same when they move together with it.
std::string Build::nameOfBuild() const {
    return relativePath(manifestName, manifest.cacheFolder) + '\0' + relativePath(manifest.outputFolder, "");
}

/// An output that no step makes any more. If it has been changed since, it is somebody's own, and stays.
size_t Build::removeOrphans() {
    std::set<std::string> wanted;
    for (const Step& step : steps)
        for (const std::string& path : outputsOf(step)) wanted.insert(relativePath(path, ""));
    size_t removed = 0;
    std::erase_if(written, [&](const auto& output) {
        const auto& [path, hash] = output;
        if (wanted.contains(path)) return false;
        if (const auto bytes = readFileIfPresent(path); bytes && !isLink(path) && contentHash(*bytes) == hash) {
            removeFile(path);
            ++removed;
        }
        return true;
    });
    return removed;
}

driver::OverwriteGuard Build::guard() const {
    driver::OverwriteGuard protection;
    protection.protect(manifestName);
    for (const auto& [path, baseline] : baselines) protection.protect(path);
    std::set<std::string> sources;
    for (const Step& step : steps)
        for (const Product& product : step.products) sources.insert(product.source);
    // Those that are left out are made by other steps.
    const std::string outputs = relativePath(manifest.outputFolder, "") + "/";
    for (const std::string& source : sources)
        if (!source.starts_with(outputs) && !written.contains(source) && isFile(source)) protection.protect(source);
    return protection;
}

void Build::deliver(size_t step, driver::JobResult& outcome, const driver::OverwriteGuard& protection) {
    const std::string& baseline = groups[steps[step].group].baseline;
    if (!baseline.empty() && baselines.at(baseline).isBeingWritten())
        baselines.at(baseline).record(jobOf(step), outcome.result);
    const std::vector<std::string> paths = outputsOf(steps[step]);
    std::map<std::string, std::string> hashes;
    for (size_t index = 0; index < outcome.files.size(); ++index) {
        outcome.files[index].path = paths[index];
        hashes[relativePath(paths[index], "")] = contentHash(outcome.files[index].bytes);
    }
    driver::writeOutputs(outcome, protection, driver::Rewrite::IfChanged);
    if (outcome.result.status != Status::Ok) return;
    for (const auto& [path, hash] : hashes) written[path] = hash;
}

} // namespace muster::project
