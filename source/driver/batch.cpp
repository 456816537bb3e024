#include "driver/batch.hpp"

#include "diagnostics/rules.hpp"
#include "driver/folders.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/os.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

namespace muster::driver {
namespace {

std::vector<std::string> workerCommand() { return {os::ownPath(), std::string(workerFlag)}; }

Location placeOfJob(const Job& job) { return {.file = job.units.front().inputs.front().path}; }

Diagnostic timeoutOf(const Job& job, double seconds) {
    return diagnose(RuleId::Limit, fmt::format("no result after {} s", seconds),
                    "make the shader smaller, or raise --timeout", placeOfJob(job));
}

/// The source on which a front end crashes by itself, without any pass of ours.
std::optional<std::string> frontEndCulprit(const Job& job, const PoolOptions& pool) {
    std::vector<Unit> alone;
    for (const Unit& unit : job.units) {
        for (const Source& input : unit.inputs) alone.push_back({{input}, unit.options, {}, Unit::Goal::FrontEndOnly});
        for (const Source& library : unit.options.libraries) {
            alone.push_back({{library}, unit.options, {}, Unit::Goal::FrontEndOnly});
            alone.back().options.library = true;
        }
    }
    std::optional<std::string> culprit;
    askWorkers(
        workerCommand(), alone.size(), pool, [&](size_t index) { return packJob({.units = {alone[index]}}); },
        [&](size_t index, const JobOutcome& outcome) {
            if (outcome.kind == JobOutcome::Kind::Crashed && !culprit) culprit = alone[index].inputs.front().path;
        });
    return culprit;
}

Result explainLoss(const Job& job, const JobOutcome& loss, const PoolOptions& pool) {
    if (loss.kind == JobOutcome::Kind::TimedOut)
        return {.status = Status::BadInput, .diagnostics = {timeoutOf(job, pool.timeoutSeconds)}};
    if (const auto culprit = frontEndCulprit(job, pool))
        return {.status = Status::BadInput,
                .diagnostics = {diagnose(RuleId::FrontEndCrash,
                                         fmt::format("the front end crashed on this file ({})", loss.message),
                                         "look for very deep nesting, or in a library for a call to a function with no "
                                         "body; glslang's or Slang's maintainers will want the file",
                                         {.file = *culprit})}};
    return {
        .status = Status::InternalError,
        .diagnostics = {internalError(fmt::format("muster crashed on this file ({})", loss.message), placeOfJob(job))}};
}

bool needsNoFrontEnd(const Job& job) {
    const auto isModule = [](const Source& source) {
        const Language language =
            source.language == Language::ByExtension ? frontend::languageOfPath(source.path) : source.language;
        return language == Language::Spirv && (source.contents || isFile(source.path));
    };
    return std::ranges::all_of(job.units, [&](const Unit& unit) {
        return std::ranges::all_of(unit.inputs, isModule) && std::ranges::all_of(unit.options.libraries, isModule);
    });
}

JobResult runHere(const Job& job, const BatchOptions& options) {
    const double seconds = options.pool.timeoutSeconds;
    const os::LastWords guard({options.lastWords(internalError("muster crashed on this file", placeOfJob(job))),
                               static_cast<int>(Status::InternalError)},
                              {options.lastWords(timeoutOf(job, seconds)), static_cast<int>(Status::BadInput)},
                              seconds);
    return runJob(job);
}

OverwriteGuard guardFor(std::span<const Job> jobs, std::span<const std::string> protectedFiles) {
    OverwriteGuard guard;
    for (const std::string& path : protectedFiles) guard.protect(path);
    // A job's own inputs are among its dependencies, so a lone one needs no list.
    for (const Job& job : jobs)
        for (const Unit& unit : job.units)
            for (const Source& input : unit.inputs)
                if (jobs.size() > 1 && !unit.outputs.empty()) guard.protect(input.path);
    return guard;
}

} // namespace

void serveJobs() {
    serveRequests([](std::string_view request) { return packResult(runJob(unpackJob(request))); });
}

void runInPool(size_t count, const std::function<Job(size_t job)>& jobAt, const PoolOptions& pool,
               const JobFinished& finished) {
    askWorkers(
        workerCommand(), count, pool, [&](size_t job) { return packJob(jobAt(job)); },
        [&](size_t job, const JobOutcome& outcome) {
            finished(job, outcome.kind == JobOutcome::Kind::Done
                              ? unpackResult(outcome.message)
                              : JobResult{.result = explainLoss(jobAt(job), outcome, pool)});
        });
}

void writeOutputs(JobResult& outcome, const OverwriteGuard& guard, Rewrite rewrite) {
    const Result written = resultOf([&] {
        if (rewrite == Rewrite::IfChanged)
            std::erase_if(outcome.files,
                          [](const OutputFile& file) { return readFileIfPresent(file.path) == file.bytes; });
        guard.check(outcome.files, outcome.result.dependencies);
        for (const OutputFile& file : outcome.files) writeFile(file.path, file.bytes);
        return Result{};
    });
    Result& result = outcome.result;
    result.status = std::max(result.status, written.status);
    result.diagnostics.insert(result.diagnostics.end(), written.diagnostics.begin(), written.diagnostics.end());
}

Status runBatch(std::span<const Job> jobs, const BatchOptions& options, const JobFinished& finished) {
    const OverwriteGuard guard = guardFor(jobs, options.protectedFiles);
    Status worst = Status::Ok;
    std::unordered_set<std::string> included;
    const auto finish = [&](size_t index, JobResult outcome) {
        const Job& job = jobs[index];
        const std::string path = placeOfJob(job).file;
        for (const std::string& dependency : outcome.result.dependencies)
            if (dependency != path && mayBeInclude(dependency)) included.insert(canonicalPath(dependency));
        // A template, which has `main` and takes its stage and macros from those who include it.
        if (job.isFromFolder && outcome.result.status == Status::BadInput && mayBeInclude(path) &&
            included.contains(canonicalPath(path)))
            outcome = {.isPassedOver = true};
        writeOutputs(outcome, guard, Rewrite::Always);
        worst = std::max(worst, outcome.result.status);
        finished(index, std::move(outcome));
    };
    if (options.lastWords && jobs.size() == 1 && needsNoFrontEnd(jobs[0]))
        finish(0, runHere(jobs[0], options));
    else
        runInPool(jobs.size(), [&](size_t index) { return jobs[index]; }, options.pool, finish);
    return worst;
}

} // namespace muster::driver
