#include "driver/batch.hpp"

#include "diagnostics/rules.hpp"
#include "driver/folders.hpp"
#include "driver/server/warm_front_ends.hpp"
#include "frontend/remote.hpp"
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

/// The wait for a warm front end counts towards the timeout, so it must not be what makes a job late.
double secondsInServerQueue(const PoolOptions& pool) {
    constexpr double longest = 10;
    if (!wantsServers()) return 0;
    return pool.timeoutSeconds > 0 ? std::min(longest, pool.timeoutSeconds / 4) : longest;
}

/// Unlike a pipe, these are still there if a worker has to start over.
bool readsOnlyFiles(const Job& job) {
    const auto isLasting = [](const Source& source) { return source.contents || isFile(source.path); };
    return std::ranges::all_of(job.units, [&](const Unit& unit) {
        return std::ranges::all_of(unit.inputs, isLasting) && std::ranges::all_of(unit.options.libraries, isLasting);
    });
}

/// Nothing if the job needs a front end, and gets none from a server.
std::optional<JobResult> runHere(const Job& job, const BatchOptions& options) {
    const double seconds = options.pool.timeoutSeconds;
    const double patience = secondsInServerQueue(options.pool);
    const os::LastWords guard(
        options.lastWords(internalError("muster crashed on this file", placeOfJob(job)), Status::InternalError),
        options.lastWords(timeoutOf(job, seconds), Status::BadInput), seconds);
    bool needsWorker = false;
    frontend::setDelegate([&](auto compiler, const Source& source, const Options& chosen, frontend::Role role) {
        auto translation =
            needsWorker || patience == 0 ? std::nullopt : translateInServer(compiler, source, chosen, role, patience);
        needsWorker = !translation;
        return std::move(translation).value_or(frontend::Translation{}); // Without words, the job fails at once.
    });
    JobResult outcome = runJob(job);
    frontend::setDelegate({});
    return needsWorker ? std::nullopt : std::optional(std::move(outcome));
}

void runInWorkers(size_t count, const std::function<Job(size_t job)>& jobAt, const PoolOptions& pool, double patience,
                  const JobFinished& finished) {
    const auto request = [&](size_t index) {
        Job job = jobAt(index);
        job.secondsInServerQueue = patience;
        return packJob(job);
    };
    askWorkers(workerCommand(), count, pool, request, [&](size_t job, const JobOutcome& outcome) {
        finished(job, outcome.kind == JobOutcome::Kind::Done
                          ? unpackResult(outcome.message)
                          : JobResult{.result = explainLoss(jobAt(job), outcome, pool)});
    });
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
    double patience = 0;
    bool hasOwnFrontEnd = false; // Once one is warm here, a server would only be slower.
    frontend::setDelegate([&](auto compiler, const Source& source, const Options& options, frontend::Role role) {
        auto translation = hasOwnFrontEnd || patience == 0
                               ? std::nullopt
                               : translateInServer(compiler, source, options, role, patience);
        hasOwnFrontEnd = !translation;
        return translation;
    });
    serveRequests([&](std::string_view request) {
        const Job job = unpackJob(request);
        patience = job.secondsInServerQueue;
        return packResult(runJob(job));
    });
}

void runInPool(size_t count, const std::function<Job(size_t job)>& jobAt, const PoolOptions& pool,
               const JobFinished& finished) {
    constexpr size_t jobsWorthAStart = 16; // With that many, a worker may as well warm its own front end.
    const bool isLong = count >= jobsWorthAStart * workerCount(pool);
    runInWorkers(count, jobAt, pool, isLong ? 0 : secondsInServerQueue(pool), finished);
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
    const auto jobAt = [&](size_t index) { return jobs[index]; };
    if (!options.lastWords || jobs.size() != 1 || !readsOnlyFiles(jobs[0]))
        runInPool(jobs.size(), jobAt, options.pool, finish);
    else if (auto outcome = runHere(jobs[0], options))
        finish(0, std::move(*outcome));
    else
        runInWorkers(1, jobAt, options.pool, 0, finish);
    return worst;
}

} // namespace muster::driver
