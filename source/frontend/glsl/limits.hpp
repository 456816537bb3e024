// Resource limits: the values of constants such as gl_MaxDrawBuffers, to which glslang also holds a shader.
#pragma once

#include <muster/front_end.hpp>

#include <glslang/Include/ResourceLimits.h>

#include <string>
#include <string_view>

namespace muster::frontend {

TBuiltInResource defaultLimits(GlslDefaults tool);

/// `settings` has pairs such as "MaxLights 8", separated by any blanks. Throws `Refusal` for a bad one.
void setLimits(TBuiltInResource& limits, std::string_view settings);

/// That tool's default limits, one pair a line.
std::string listDefaultLimits(GlslDefaults tool);

} // namespace muster::frontend
