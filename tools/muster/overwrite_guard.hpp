#pragma once

#include <muster/muster.hpp>

#include <unordered_set>

namespace muster::cli {

/// Keeps an output from replacing any input of its batch, a response file, or a file that its own job read.
class OverwriteGuard {
public:
    explicit OverwriteGuard(std::span<const Source> inputs);

    /// Throws `Refusal`.
    void check(const std::string& output, std::span<const std::string> dependencies) const;

private:
    std::unordered_set<std::string> protectedFiles;
};

} // namespace muster::cli
