// The rule `interface-mismatch`. The modules are in the form that every check sees.
#pragma once

#include "passes/check/pipeline/stages.hpp"

#include <muster/diagnostic.hpp>

#include <span>
#include <vector>

namespace muster {

/// Compares each stage's inputs with the outputs of the one before. `hasMaintenance4` allows a wider vector.
void checkVaryings(std::span<const PipelineStage> stages, bool hasMaintenance4, std::vector<Diagnostic>& findings);

/// Finds bindings, push constants and task payloads that two stages take for different things.
void checkSharedData(std::span<const PipelineStage> stages, std::vector<Diagnostic>& findings);

} // namespace muster
