#pragma once

#include "pipeline/pass_list.hpp"

#include <functional>
#include <span>

namespace muster {

/// Takes the inputs of one module through their front ends and the passes.
Result runCompilation(std::span<const Source> inputs, const Options& options, Stop stop,
                      const Observer* observer = nullptr);

/// Puts what `work` throws into the result.
void catchFailures(std::span<const Source> inputs, Result& result, const std::function<void()>& work);

} // namespace muster
