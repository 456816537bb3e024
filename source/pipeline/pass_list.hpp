#pragma once

#include "passes/transform/link/link_input.hpp"
#include "pipeline/observe.hpp"
#include "pipeline/pass_runner.hpp"

namespace muster {

enum class Goal : uint8_t { Compile, Check };

/// Takes a module from what the reader made of the inputs to what the writer gets. Findings go to `result`, and end it.
void runPasses(Module& module, std::span<const LinkInput> inputs, const Options& options, Goal goal, PassRunner& runner,
               Result& result);

/// The same passes, as far as the form that the plan describes.
void observePasses(Module& module, std::span<const LinkInput> inputs, const Options& options, const Observer& observer,
                   PassRunner& runner, Result& result);

} // namespace muster
