#pragma once

#include "driver/run_job.hpp"

#include <span>
#include <string>
#include <unordered_set>

namespace muster::driver {

/// Keeps outputs from replacing the user's own files. A file may be replaced only if it is no input, and if it is of
/// the kind that an earlier run would have written there. Links are followed, since writing follows them.
class OverwriteGuard {
public:
    /// No job of the batch may replace this file.
    void protect(const std::string& path);

    /// Throws `Refusal` if any of a job's files may not be written. `dependencies` are what that job has read.
    void check(std::span<const OutputFile> files, std::span<const std::string> dependencies) const;

private:
    std::unordered_set<std::string> inputs;
};

} // namespace muster::driver
