#pragma once

#include "diagnostics/text.hpp"

#include <muster/muster.hpp>

#include <set>

namespace muster::cli {

/// Prints results to standard error, in colour on a terminal unless NO_COLOR is set.
class Console {
public:
    /// The sources are for excerpts of those that aren't on disk.
    explicit Console(std::span<const Source> sources = {});

    /// Findings that a baseline accepts are left out.
    void print(const Diagnostic& diagnostic);
    /// Whether this was asked about a finding with the same cause before, as for another permutation.
    bool isRepeat(const Diagnostic& diagnostic);
    /// Prints its diagnostics, and adds its pass times to the totals.
    void print(const Result& result);
    void printPassTimes() const;
    /// On a terminal each line replaces the last, and an empty one clears it.
    void showProgress(const std::string& line);

private:
    TextRenderer renderer;
    std::vector<PassTime> totals;
    std::set<std::string> causes;
    bool progressShown = false;
};

} // namespace muster::cli
