// Runs jobs in worker processes, and writes what they make.
#pragma once

#include "driver/overwrite_guard.hpp"
#include "driver/run_job.hpp"
#include "support/os.hpp"
#include "support/workers/workers.hpp"

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace muster::driver {

/// With this as its only argument, the program must call `serveJobs`.
constexpr std::string_view workerFlag = "--worker";
[[noreturn]] void serveJobs();

/// Gets each job's result, in the order of the jobs. A crash or a timeout arrives as a failed result.
using JobFinished = std::function<void(size_t job, JobResult outcome)>;

/// Writes nothing. `jobAt` may be asked for a job more than once.
void runInPool(size_t count, const std::function<Job(size_t job)>& jobAt, const PoolOptions& pool,
               const JobFinished& finished);

enum class Rewrite : uint8_t { Always, IfChanged };
/// Writes the job's files if the guard allows them all. A failure becomes the job's own.
void writeOutputs(JobResult& outcome, const OverwriteGuard& guard, Rewrite rewrite);

struct BatchOptions {
    PoolOptions pool{};
    std::span<const std::string> protectedFiles{}; ///< Besides the inputs and what the jobs read.
    /// Starting a worker takes as long as a small module does. So if this is set, a lone job runs in this process,
    /// unless a front end would have to. A crash or a timeout then prints what this gives for it, and exits.
    std::function<os::LastWords::Ending(const Diagnostic&, Status)> lastWords{};
};

/// Runs the jobs and writes their files. Returns the worst status.
Status runBatch(std::span<const Job> jobs, const BatchOptions& options, const JobFinished& finished);

} // namespace muster::driver
