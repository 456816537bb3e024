// The distinct shaders of a run, and how their findings are worded and counted.
#pragma once

#include "diagnostics/report.hpp"
#include "live/shader_task.hpp"

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace muster::live {

/// One entry point of one module, with one set of constants and subgroup sizes.
struct Check {
    Shader shader;
    std::string input;             ///< "<blur>", by its debug name, or else "<module 9f3c…>".
    std::set<std::string> names{}; ///< Of the modules, pipelines and shader objects that it came in.
    std::optional<ShaderOutcome> outcome{};
};

/// Tells which findings are news.
class Causes {
public:
    /// The check's findings whose causes it hasn't met, and its failures. Each gains a note on the pipeline.
    std::vector<Diagnostic> newIn(const Check& check);

private:
    std::set<std::string> known;
};

/// Of the checks that are done.
Report reportOf(const std::deque<Check>& checks);

} // namespace muster::live
