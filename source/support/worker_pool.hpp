#pragma once

#include "support/workers/workers.hpp"

#include <cstddef>
#include <functional>
#include <string>

namespace muster {

/// Runs the jobs 0 to `count` - 1 in long-lived worker processes, so that a crash or a hang costs one job.
///
/// Workers are forked: `work` sees the caller's memory as it is, and what it keeps (a compiler, a device) serves that
/// worker's later jobs. So the caller must have no other threads. An exception from `work` counts as a crash.
/// `finished` runs in the caller, in the order of the jobs. See support/wire.hpp for packing a response.
void runInWorkers(size_t count, const PoolOptions& options, const std::function<std::string(size_t job)>& work,
                  const std::function<void(size_t job, JobOutcome outcome)>& finished);

} // namespace muster
