#pragma once

#include <muster/muster.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::frontend {

struct Translation {
    std::vector<uint32_t> words{}; ///< In host byte order; empty if `diagnostics` holds an error.
    std::vector<std::string> dependencies{};
    std::vector<Diagnostic> diagnostics{};
    /// Compiled from source just now. Such a module needs no validation on the way in, and has `OpLine`s for
    /// diagnostics even without `Options::debugInfo`, except at `Level::Untouched`.
    bool fromSource = false;
    bool needsNoModule = false; ///< The flags ask only for a check or for side files, and that has gone well.
};

enum class Role : uint8_t { Shader, Library };

/// Turns one input into SPIR-V, with its calls intact. Throws `Refusal` if the input can't be read.
Translation translate(const Source& source, const Options& options, Role role);

/// What the extension says: `Language::ByExtension` for a file that is no shader, such as an include.
Language languageOfPath(const std::string& path);
/// By its extension. A .glsl file may turn out to be shared code: `translate` then reports no-entry-point.
bool isShaderFile(const std::string& path);
/// From "a.comp" or "a.comp.hlsl".
Stage stageOfPath(const std::string& path);
/// Takes the spellings of glslang ("comp"), glslc and slangc ("compute"). `Stage::Unknown` for any other.
Stage stageOfName(std::string_view name);
/// As slangc spells it.
std::string_view nameOfStage(Stage stage);
/// Such as "comp".
std::string_view extensionOfStage(Stage stage);

/// Such as "16.6.0", or why it is missing. Asking for Slang's loads it.
std::string glslangVersion();
std::string slangVersion();

/// The side file with what glslang prints besides its messages: preprocessed text, syntax trees and reflection.
constexpr const char* glslangListingName = "listing";

// For standing in for glslc and glslang. Each throws `Refusal` in a muster that was built without glslang.
std::string glslangBanner();      ///< The lines of `glslang --version` that builds read.
std::string glslangBareVersion(); ///< As `glslang -dumpversion` gives it: "11:16.6.0".
std::string glslangLimits(GlslDefaults tool);
std::string glslangListing(std::span<const uint32_t> words); ///< As `glslang -H` disassembles.

} // namespace muster::frontend
