#pragma once

#include "pipeline/pass_runner.hpp"

namespace muster {

/// Sees a module on its way through the pipeline.
struct Observer {
    /// Linked and specialized, with its calls.
    std::function<void(const Module&)> specialized{};
    /// Inlined, in SSA form and without the branches that never run, but with its dead and foldable code; at -O,
    /// the code that is emitted. `Result` has the checks' findings, which don't keep this from being called.
    std::function<void(Module&, const Result&, PassRunner&)> flattened{};
    /// In the form that the checks see, whenever they run.
    std::function<void(const Module&)> checked{};
};

/// Like `check`, it gives no module.
Result observe(const Source& input, const Options& options, const Observer& observer);

} // namespace muster
