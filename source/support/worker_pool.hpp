#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace muster {

struct JobOutcome {
    enum class Kind : uint8_t { Done, Crashed, TimedOut };
    Kind kind = Kind::Done;
    std::string message{}; ///< The job's response if it is done; otherwise how it ended: "Segmentation fault".
};

struct PoolOptions {
    unsigned workers = 0;      ///< 0: one per processor.
    double timeoutSeconds = 0; ///< Per job; 0: none.
    /// If set and true for a response, the worker that gave it is replaced.
    std::function<bool(std::string_view response)> spoilsWorker{};
};

/// Runs the jobs 0 to `count` - 1 in long-lived worker processes, so that a crash or a hang costs one job.
///
/// Workers are forked: `work` sees the caller's memory as it is, and what it keeps (a compiler, a device) serves that
/// worker's later jobs. So the caller must have no other threads. An exception from `work` counts as a crash.
/// `finished` runs in the caller, in the order of the jobs. See support/wire.hpp for packing a response.
void runInWorkers(size_t count, const PoolOptions& options, const std::function<std::string(size_t job)>& work,
                  const std::function<void(size_t job, JobOutcome outcome)>& finished);

} // namespace muster
