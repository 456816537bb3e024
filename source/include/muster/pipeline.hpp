// Compiles and checks the stages of one pipeline together. docs/pipelines.md says what that adds.
#pragma once

#include <muster/muster.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace muster {

enum class PipelineModules : uint8_t {
    OnePerInput,
    OneForAll, ///< With the entry points of all the inputs.
};

struct PipelineResult {
    Result result{};                              ///< Of all the inputs. Its `spirv` is empty.
    std::vector<std::vector<uint32_t>> modules{}; ///< Empty unless the status is Ok.
    std::vector<uint32_t> moduleOfVerdict{};      ///< For each of the result's verdicts.
};

/// The inputs may come in any order and any language, and one may have several stages.
PipelineResult compilePipeline(std::span<const Source> inputs, const Options& options = {},
                               PipelineModules modules = PipelineModules::OnePerInput);

/// Runs the checks alone; the result has no modules.
PipelineResult checkPipeline(std::span<const Source> inputs, const Options& options = {});

} // namespace muster
