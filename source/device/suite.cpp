#include "device/suite.hpp"

#include "device/compare.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/serialize.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <chrono>
#include <utility>

namespace muster::device {
namespace {

/// What a worker is asked: to run a script or, if there is no path, to find the device.
struct Job {
    std::string path{};
    RunOptions options{};
    std::optional<std::string> text{};
};

struct DeviceAnswer {
    DeviceInfo info{};
    std::optional<Diagnostic> refusal{};
};

Job jobOf(const std::string& path, const SuiteOptions& options) {
    return {path, options.run,
            options.inMemory && options.inMemory->path == path ? options.inMemory->contents : std::nullopt};
}

std::string answerJob(std::string_view request) {
    const auto job = fromBytes<Job>(request);
    if (job.path.empty()) {
        try {
            return toBytes(DeviceAnswer{.info = findDevice(job.options.device)});
        } catch (const Refusal& refusal) {
            return toBytes(DeviceAnswer{.refusal = refusal.diagnostic});
        }
    }
    const auto start = std::chrono::steady_clock::now();
    TestResult result{job.path,
                      job.text ? runScript(job.path, *job.text, job.options) : runScriptFile(job.path, job.options)};
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return toBytes(result);
}

void askDeviceWorkers(size_t count, const PoolOptions& pool, const std::function<Job(size_t)>& jobAt,
                      const std::function<void(size_t, JobOutcome)>& finished) {
    const std::string command[] = {os::ownPath(), "test", std::string(workerFlag)};
    askWorkers(command, count, pool, [&](size_t index) { return toBytes(jobAt(index)); }, finished);
}

JobOutcome inWorker(const PoolOptions& pool, const Job& job) {
    JobOutcome result;
    askDeviceWorkers(
        1, pool, [&](size_t) { return job; }, [&](size_t, JobOutcome outcome) { result = std::move(outcome); });
    return result;
}

/// A worker that is lost says nothing of why, so the shaders are compiled once more, alone.
TestResult explainLoss(Job job, const JobOutcome& loss, const PoolOptions& pool) {
    job.options.compileOnly = true;
    const bool timedOut = loss.kind == JobOutcome::Kind::TimedOut;
    const bool compiles = inWorker(pool, job).kind == JobOutcome::Kind::Done;
    const auto lost = [&](Outcome::Kind kind, RuleId rule, std::string message, std::string fix) {
        return TestResult{
            job.path,
            {.kind = kind, .diagnostics = {diagnose(rule, std::move(message), std::move(fix), {job.path})}},
            timedOut ? pool.timeoutSeconds : 0};
    };
    if (timedOut)
        return lost(Outcome::Kind::DeviceFailed, RuleId::Timeout,
                    fmt::format("timed out{}: {}", compiles ? "" : " before it reached the device", loss.message),
                    "look for a loop that never ends, or raise --timeout");
    if (compiles && !job.options.device.isReference())
        return lost(Outcome::Kind::DeviceFailed, RuleId::DriverCrash,
                    fmt::format("the driver crashed ({})", loss.message),
                    "run with --validation, and look for accesses out of bounds with --device reference");
    return lost(Outcome::Kind::InternalError, RuleId::InternalError,
                fmt::format("{} crashed on this script's shaders ({})",
                            compiles ? "the reference device" : "muster or a front end", loss.message),
                "report this to muster's maintainers, with the script and 'muster --version'");
}

void runJobs(size_t count, PoolOptions pool, const std::function<Job(size_t)>& jobAt,
             const std::function<void(size_t, TestResult)>& finished) {
    // A device that is lost or still busy would spoil the worker's later tests.
    pool.spoilsWorker = [](std::string_view response) {
        return fromBytes<TestResult>(response).outcome.deviceUnusable;
    };
    askDeviceWorkers(count, pool, jobAt, [&](size_t index, const JobOutcome& outcome) {
        finished(index, outcome.kind == JobOutcome::Kind::Done
                            ? fromBytes<TestResult>(outcome.message)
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

bool hasSecondDriver(const SuiteOptions& options) {
    if (options.run.device.isReference()) return false;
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
    Comparison comparison{.linksLibraries = !options.run.compile.libraries.empty(),
                          .testsReference = options.run.device.isReference()};
    const auto runOn = [&](const std::string& selector) {
        return [&, selector](Level level) {
            Job job = jobFor(comparison.path, level);
            job.options.device.selector = selector;
            if (job.options.device.isReference() && !comparison.testsReference)
                job.options.subgroupSizes = comparison.outcomes[static_cast<size_t>(Level::O0)].subgroupSizes;
            Outcome outcome;
            runJobs(
                1, options.pool, [&](size_t) { return job; },
                [&](size_t, TestResult result) { outcome = std::move(result.outcome); });
            return outcome;
        };
    };
    comparison.runAgain = runOn(options.run.device.selector);
    comparison.runOnReference = runOn("reference");
    if (hasSecondDriver(options)) comparison.runOnSecondDriver = runOn("lavapipe");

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

void serveScripts() { serveRequests(answerJob); }

DeviceInfo probeDevice(const DeviceOptions& options, const PoolOptions& pool) {
    if (options.isReference()) return findDevice(options);
    // Loading a driver can take longer than the user allows for a test.
    const JobOutcome outcome = inWorker({.timeoutSeconds = pool.timeoutSeconds ? pool.timeoutSeconds + 60 : 0},
                                        {.options = {.device = options}});
    if (outcome.kind != JobOutcome::Kind::Done)
        throw Refusal(RuleId::NoDevice, fmt::format("Vulkan failed to start ({})", outcome.message),
                      "repair the driver, or name a working one's .json file in VK_DRIVER_FILES");
    const auto answer = fromBytes<DeviceAnswer>(outcome.message);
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
