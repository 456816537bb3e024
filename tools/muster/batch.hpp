#pragma once

#include "support/worker_pool.hpp"

#include <muster/muster.hpp>

namespace muster::cli {

struct Batch {
    size_t count = 0;
    /// What a job reads, for finding out whose fault a crash is.
    std::function<std::span<const Source>(size_t job)> inputs;
    std::function<Options(size_t job)> options;
    /// Runs in a worker process. A `Refusal` that it throws becomes the job's result.
    std::function<Result(size_t job)> work;
    /// Runs in this process, in the order of the jobs. A crash or a timeout arrives as a failed result.
    std::function<void(size_t job, Result result)> finished;
};

/// Returns the worst status of any job.
Status runBatch(const Batch& batch, const PoolOptions& pool);

/// The usual batch: one job for each source, all with the same options.
Status runForEach(std::span<const Source> sources, const Options& options, const PoolOptions& pool,
                  std::function<Result(size_t job)> work, std::function<void(size_t job, Result result)> finished);

/// What `work` returns, or else its exception as a failed result.
Result resultOf(const std::function<Result()>& work);

} // namespace muster::cli
