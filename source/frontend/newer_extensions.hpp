#pragma once

#include <string>

namespace muster::frontend {

/// glslang can be newer than SPIRV-Headers, and emit what can't be read or validated. This renames those extensions in
/// GLSL text, so that `#ifdef`, `#extension` and a build's feature tests see them as unsupported.
std::string hideNewerExtensions(std::string text);

} // namespace muster::frontend
