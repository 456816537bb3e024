#pragma once

#include "ir/module.hpp"

#include <string>

namespace muster {

/// The text of a source file, from OpSource or DebugSource with their continuations. Empty if the module lacks it.
std::string embeddedText(const Module& module, const std::string& file);

} // namespace muster
