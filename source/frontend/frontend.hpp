#pragma once

#include <muster/muster.hpp>

namespace muster::frontend {

struct Translation {
    std::vector<uint32_t> words; ///< In host byte order; empty if `diagnostics` holds an error.
    std::vector<std::string> dependencies;
    std::vector<Diagnostic> diagnostics;
    /// Compiled from source just now. Such a module needs no validation on the way in, and has `OpLine`s for
    /// diagnostics even without `Options::debugInfo`, except at `Level::Untouched`.
    bool fromSource = false;
};

enum class Role : uint8_t { Shader, Library };

/// Turns one input into SPIR-V, with its calls intact. Throws `Refusal` if the input can't be read.
Translation translate(const Source& source, const Options& options, Role role);

/// What the extension says: `Language::ByExtension` for a file that is no shader, such as an include.
Language languageOfPath(const std::string& path);
/// By its extension; a .glsl file also needs a stage, in its name or in a pragma.
bool isShaderFile(const std::string& path);
/// From "a.comp" or "a.comp.hlsl".
Stage stageOfPath(const std::string& path);
/// Takes the spellings of glslang ("comp"), glslc and slangc ("compute"). `Stage::Unknown` for any other.
Stage stageOfName(std::string_view name);
/// From glslc's `#pragma shader_stage(compute)`.
Stage stageOfPragma(std::string_view text);
/// As slangc spells it.
std::string_view nameOfStage(Stage stage);

/// Such as "16.6.0", or why it is missing. Asking for Slang's loads it.
std::string glslangVersion();
std::string slangVersion();

} // namespace muster::frontend
