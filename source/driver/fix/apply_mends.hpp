// `muster check --fix`, across a batch whose shaders may share files.
#pragma once

#include "driver/batch.hpp"

#include <span>

namespace muster::driver {

/// Mends what it can of the shaders that the jobs check, and writes their sources. `finished` is called for each
/// shader that was mended, or whose mend had to be left out, with diagnostics that say so and the edits that were made.
void applyMends(std::span<const Job> jobs, const PoolOptions& pool, const JobFinished& finished);

} // namespace muster::driver
