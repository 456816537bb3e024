#include "device/suite.hpp"

#include "device/compare.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/wire.hpp"

#include <fmt/format.h>

#include <chrono>
#include <utility>

namespace muster::device {
namespace {

struct Job {
    std::string path;
    RunOptions options;
    std::optional<std::string> text;
};

Job jobOf(const std::string& path, const SuiteOptions& options) {
    return {path, options.run,
            options.inMemory && options.inMemory->path == path ? options.inMemory->contents : std::nullopt};
}

JobOutcome inWorker(const PoolOptions& pool, const std::function<std::string()>& work) {
    JobOutcome result;
    runInWorkers(
        1, pool, [&](size_t) { return work(); }, [&](size_t, JobOutcome outcome) { result = std::move(outcome); });
    return result;
}

std::string runJob(const Job& job) {
    const auto start = std::chrono::steady_clock::now();
    TestResult result{job.path,
                      job.text ? runScript(job.path, *job.text, job.options) : runScriptFile(job.path, job.options)};
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return wire::pack(result);
}

/// A worker that is lost says nothing of why, so the shaders are compiled once more, alone.
TestResult explainLoss(Job job, const JobOutcome& loss, const PoolOptions& pool) {
    job.options.compileOnly = true;
    const bool timedOut = loss.kind == JobOutcome::Kind::TimedOut;
    const bool compiles = inWorker(pool, [&] { return runJob(job); }).kind == JobOutcome::Kind::Done;
    Diagnostic cause{.location = {job.path}};
    if (timedOut) {
        cause.rule = "timeout";
        cause.message = fmt::format("timed out{}: {}", compiles ? "" : " before it reached the device", loss.message);
        cause.fix = "look for a loop that never ends, or raise --timeout";
    } else if (compiles) {
        cause.rule = "driver-crash";
        cause.message = fmt::format("the driver crashed ({})", loss.message);
        cause.fix = "run with --validation, and look for accesses out of bounds";
    } else {
        cause.rule = "internal-error";
        cause.message = fmt::format("muster or a front end crashed on this script's shaders ({})", loss.message);
        cause.fix = "report this to muster's maintainers, with the script and 'muster --version'";
    }
    const auto kind = compiles || timedOut ? Outcome::Kind::DeviceFailed : Outcome::Kind::InternalError;
    return {job.path, {.kind = kind, .diagnostics = {cause}}, timedOut ? pool.timeoutSeconds : 0};
}

void runJobs(size_t count, PoolOptions pool, const std::function<Job(size_t)>& jobAt,
             const std::function<void(size_t, TestResult)>& finished) {
    // A device that is lost or still busy would spoil the worker's later tests.
    pool.spoilsWorker = [](std::string_view response) {
        return wire::unpack<TestResult>(response).outcome.deviceUnusable;
    };
    runInWorkers(
        count, pool, [&](size_t index) { return runJob(jobAt(index)); },
        [&](size_t index, const JobOutcome& outcome) {
            finished(index, outcome.kind == JobOutcome::Kind::Done
                                ? wire::unpack<TestResult>(outcome.message)
                                : explainLoss(jobAt(index), outcome, {.timeoutSeconds = pool.timeoutSeconds}));
        });
}

/// The hash keeps scripts of one name in different folders apart.
std::string picturePrefixFor(const std::string& path, const SuiteOptions& options) {
    if (options.pictureFolder.empty()) return {};
    const std::string name = fileName(path);
    return joinPath(options.pictureFolder,
                    fmt::format("{}-{}", name.substr(0, name.rfind('.')), contentHash(path).substr(0, 6)));
}

bool hasSecondOpinion(const SuiteOptions& options) {
    try {
        return !probeDevice(options.run.device, options.pool).isLavapipe &&
               probeDevice({.selector = "lavapipe"}, options.pool).isLavapipe;
    } catch (const Refusal&) {
        return false;
    }
}

void compareSuite(std::span<const std::string> paths, const SuiteOptions& options,
                  const std::function<void(TestResult)>& finished) {
    const auto jobFor = [&](const std::string& path, Level level) {
        Job job = jobOf(path, options);
        job.options.compile.level = level;
        job.options.compile.instrument &= level != Level::Untouched;
        job.options.keepBuffers = true;
        return job;
    };
    Comparison comparison{.linksLibraries = !options.run.compile.libraries.empty()};
    const auto runOn = [&](const std::string& selector) {
        return [&, selector](Level level) {
            Job job = jobFor(comparison.path, level);
            job.options.device.selector = selector;
            Outcome outcome;
            runJobs(
                1, options.pool, [&](size_t) { return job; },
                [&](size_t, TestResult result) { outcome = std::move(result.outcome); });
            return outcome;
        };
    };
    comparison.runAgain = runOn(options.run.device.selector);
    if (hasSecondOpinion(options)) comparison.runOnReference = runOn("lavapipe");

    constexpr size_t levels = allLevels.size();
    const auto jobAt = [&](size_t index) {
        Job job = jobFor(paths[index / levels], allLevels[index % levels]);
        constexpr const char* suffixes[] = {".untouched", ".O0", ".O1", ".O2"};
        if (!options.pictureFolder.empty())
            job.options.picturePrefix = picturePrefixFor(job.path, options) + suffixes[index % levels];
        return job;
    };
    double seconds = 0;
    runJobs(paths.size() * levels, options.pool, jobAt, [&](size_t index, TestResult result) {
        comparison.outcomes[index % levels] = std::move(result.outcome);
        seconds += result.seconds;
        if (index % levels != levels - 1) return;
        comparison.path = result.path;
        comparison.text = jobOf(result.path, options).text;
        comparison.picturePrefix = picturePrefixFor(result.path, options);
        finished({result.path, judge(comparison), std::exchange(seconds, 0)});
    });
}

} // namespace

DeviceInfo probeDevice(const DeviceOptions& options, const PoolOptions& pool) {
    struct Answer {
        DeviceInfo info{};
        std::optional<Diagnostic> refusal{};
    };
    // Loading a driver can take longer than the user allows for a test.
    const JobOutcome outcome = inWorker({.timeoutSeconds = pool.timeoutSeconds ? pool.timeoutSeconds + 60 : 0}, [&] {
        try {
            return wire::pack(Answer{.info = findDevice(options)});
        } catch (const Refusal& refusal) {
            return wire::pack(Answer{.refusal = refusal.diagnostic});
        }
    });
    if (outcome.kind != JobOutcome::Kind::Done)
        throw Refusal(RuleId::NoDevice, fmt::format("Vulkan failed to start ({})", outcome.message),
                      "repair the driver, or name a working one's .json file in VK_DRIVER_FILES");
    const auto answer = wire::unpack<Answer>(outcome.message);
    if (answer.refusal) throw Refusal(*answer.refusal);
    return answer.info;
}

void runSuite(std::span<const std::string> paths, const SuiteOptions& options,
              const std::function<void(TestResult)>& finished) {
    if (options.compare) return compareSuite(paths, options, finished);
    const auto jobAt = [&](size_t index) {
        Job job = jobOf(paths[index], options);
        job.options.picturePrefix = picturePrefixFor(job.path, options);
        return job;
    };
    runJobs(paths.size(), options.pool, jobAt, [&](size_t, TestResult result) { finished(std::move(result)); });
}

} // namespace muster::device
