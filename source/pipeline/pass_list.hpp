#pragma once

#include "passes/transform/link/link_input.hpp"
#include "pipeline/observe.hpp"
#include "pipeline/pass_runner.hpp"

namespace muster {

/// How far a module goes down the list of passes.
enum class Stop : uint8_t {
    Check,  ///< To the checks, for `muster check`.
    Plan,   ///< To the form that `muster inspect` describes. Findings don't end it.
    Output, ///< To the end, unless there are findings.
};

struct PipelineRun {
    std::span<const Source> sources;
    std::span<const LinkInput> inputs;
    const Options& options;
    Stop stop = Stop::Output;
    const Observer* observer = nullptr; ///< `Stop::Plan` needs one.
};

/// Takes a module from what the reader made of the inputs to the stop. Findings and verdicts go to `result`.
void runPasses(Module& module, const PipelineRun& run, PassRunner& runner, Result& result);

} // namespace muster
