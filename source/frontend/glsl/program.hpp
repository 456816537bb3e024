// One run of glslang.
#pragma once

#include "frontend/glsl/settings.hpp"
#include "frontend/target.hpp"

#include <string>
#include <vector>

namespace muster::frontend {

struct Preprocessed {
    std::string text; ///< As far as the preprocessor got.
    bool succeeded = false;
    bool hasIncludes = false;
    std::vector<Diagnostic> diagnostics;
};

Preprocessed preprocessGlsl(const Request& request, const GlslSettings& settings, Stage stage, Target target);

/// Parses the input and the rest of its program, links them, and emits the module of the input's stage.
Translation compileGlsl(const Request& request, const GlslSettings& settings, Stage stage, Target target);

} // namespace muster::frontend
