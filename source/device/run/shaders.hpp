#pragma once

#include "device/run/compiled_stage.hpp"

namespace muster::device {

struct CompiledShaders {
    Status status = Status::Ok;            ///< The worst of any shader.
    Stages stages{};                       ///< Complete only if the status is Ok.
    std::vector<Diagnostic> diagnostics{}; ///< An embedded shader's have the script's own lines.
};

/// Compiles each attached shader once, and gives its entry point the name that it has in the module. With
/// `joinsStages`, the modules of each graphics pipeline then go through `compilePipeline`.
CompiledShaders compileShaders(Script& script, Options options, bool joinsStages = false);

/// The same place in the script, if it lies in the text of an embedded shader.
Location placeInScript(Location location, const Script& script, const Shader& shader);

/// Gives a diagnostic about an embedded shader the script's own lines, and any other a note that names the shader.
void moveIntoScript(Diagnostic& diagnostic, const Script& script, const Shader& shader);

} // namespace muster::device
