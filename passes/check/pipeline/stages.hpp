// The entry points of one pipeline, which may lie in several modules.
#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace muster {

struct PipelineStage {
    const Module* module = nullptr;
    Id entryPoint = Id::None;
    Stage stage = Stage::Unknown;
    size_t moduleIndex = 0;
    uint32_t position = 0; ///< Among the entry points of all the modules, as their verdicts are listed.
};

/// The stages of the graphics pipeline in the order in which they run or, if there is none, those of the ray tracing
/// pipeline. Compute shaders belong to neither. Throws `Refusal` if no pipeline can have these stages.
std::vector<PipelineStage> stagesOfPipeline(std::span<const Module> modules);

/// Such as "the tessellation control shader".
std::string nameOfShader(Stage stage);

} // namespace muster
