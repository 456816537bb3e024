// Which stages may use which instructions, variables and execution modes, by Vulkan's rules.
#pragma once

#include "diagnostics/stage_names.hpp"
#include "ir/execution_modes.hpp"

#include <muster/muster.hpp>

namespace muster {

Stage stageOf(spv::ExecutionModel model);
Stage stageOfEntry(const Module& module, Id entryPoint);
constexpr bool hasWorkgroupSize(Stage stage) {
    return stage == Stage::Compute || stage == Stage::Task || stage == Stage::Mesh;
}

constexpr bool isRayTracing(Stage stage) { return stage >= Stage::RayGeneration; }

/// The bits of `Stage`, and three more for compute, task and mesh shaders that have derivative groups.
using StageSet = uint32_t;
constexpr StageSet everyStage = UINT32_MAX;

/// The one bit that stands for an entry point.
StageSet stageBitOf(const Module& module, const ExecutionModes& modes, Id entryPoint);
/// Such as "the compute, task and mesh stages".
std::string describeStages(StageSet stages);

/// Leaves the instruction's operands to `stagesOfVariable`.
StageSet stagesOfInstruction(const Module& module, Id inst);
StageSet stagesOfVariable(const Module& module, Id variable);
StageSet stagesOfMode(spv::ExecutionMode mode);

constexpr bool isDerivativeGroupMode(spv::ExecutionMode mode) {
    return mode == spv::ExecutionMode::DerivativeGroupQuadsKHR || mode == spv::ExecutionMode::DerivativeGroupLinearKHR;
}
constexpr bool isInterlockMode(spv::ExecutionMode mode) {
    return mode >= spv::ExecutionMode::PixelInterlockOrderedEXT &&
           mode <= spv::ExecutionMode::ShadingRateInterlockUnorderedEXT;
}

/// Of a variable, or of the first member of its block.
std::optional<spv::BuiltIn> builtInWithin(const Module& module, Id variable);

} // namespace muster
