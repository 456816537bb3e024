#pragma once

#include "diagnostics/text.hpp"

#include <muster/muster.hpp>

#include <cstdio>
#include <span>
#include <string>
#include <vector>

namespace muster::cli {

/// Prints results to standard error, in colour on a terminal unless NO_COLOR is set.
class Console {
public:
    /// The sources are for excerpts of those that aren't on disk.
    explicit Console(std::span<const Source> sources = {}, std::FILE* destination = stderr);
    void addSources(std::span<const Source> sources);

    /// After a file has changed, so that its excerpts are read anew.
    void forgetFiles() { renderer.forgetFiles(); }
    std::string render(const Diagnostic& diagnostic) { return renderer.render(diagnostic); }
    bool printsToOutput() const { return stream == stdout; }
    /// Accepted findings are left out.
    void print(const Diagnostic& diagnostic);
    /// Prints its diagnostics, and adds its pass times to the totals.
    void print(const Result& result);
    void printPassTimes() const;
    /// On a terminal each line replaces the last, and an empty one clears it.
    void showProgress(const std::string& line);

private:
    std::FILE* stream;
    TextRenderer renderer;
    std::vector<PassTime> totals;
    bool progressShown = false;
};

} // namespace muster::cli
