// A driver may do anything with a pipeline that is past one of its limits, even seem to run it.
#pragma once

#include "device/run/compiled_stage.hpp"
#include "device/vulkan/adapter.hpp"

#include <span>

namespace muster::device {

/// Throws `Unsupported`, with the name of the first limit that the pipeline's shaders, bindings or state exceed. What
/// depends on a format or on one command is checked where that is used.
void requirePipelineWithinLimits(const Adapter& adapter, const Script& script, const Pipeline& pipeline,
                                 std::span<const CompiledStage> stages);

} // namespace muster::device
