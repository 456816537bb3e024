// What can be read from the output of glslang's preprocessor. That text has no comments, macros or skipped lines, and
// each directive in it starts a line and has one spelling.
#pragma once

#include <muster/muster.hpp>

#include <string>
#include <string_view>

namespace muster::frontend {

/// Lets a shader use #include without asking for it, as glslc does.
constexpr std::string_view includeExtensionLine = "#extension GL_GOOGLE_include_directive : enable\n";

/// From glslc's `#pragma shader_stage(compute)`; `Stage::Unknown` if there is none. Throws `Refusal` if one names no
/// stage or two disagree, and with `mustComeFirst` also if code precedes it.
Stage stageOfPragmas(std::string_view preprocessed, const std::string& path, bool mustComeFirst);

bool statesVersion(std::string_view preprocessed);
bool declaresVoidFunction(std::string_view preprocessed, std::string_view name);

/// The text as `glslc -E` prints it: without the traces of the preamble, and with `#version` first.
std::string asGlslcPrints(std::string_view preprocessed, const std::string& path, bool hasIncludes, int forcedVersion);

} // namespace muster::frontend
