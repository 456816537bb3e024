#pragma once

#include <glslang/Public/ShaderLang.h>

#include <string>

namespace muster::frontend {

/// What `glslang -q` prints, which glslang itself can only send to standard output. `options` are EShReflectionOptions.
std::string describeReflection(glslang::TProgram& program, int options);

} // namespace muster::frontend
