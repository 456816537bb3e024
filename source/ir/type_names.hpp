#pragma once

#include "ir/module.hpp"

#include <string>

namespace muster {

/// As in shader source, such as "float3" or "Light".
std::string describeType(const Module& module, Id type);

} // namespace muster
