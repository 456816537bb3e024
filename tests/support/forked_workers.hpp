// For test programs whose trials may crash or hang. Unlike the product's workers, these are forked: a trial sees the
// program's memory as it is, with a front end or a driver that has started already.
#pragma once

#include "support/workers/workers.hpp"

#include <cstddef>
#include <functional>
#include <string>

namespace muster {

/// Runs the jobs 0 to `count` - 1. The caller must have no other threads. An exception from `work` counts as a crash.
/// `finished` runs in the caller, in the order of the jobs.
void runInForks(size_t count, const PoolOptions& options, const std::function<std::string(size_t job)>& work,
                const std::function<void(size_t job, JobOutcome outcome)>& finished);

} // namespace muster
