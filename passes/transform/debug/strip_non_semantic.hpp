#pragma once

#include "ir/module.hpp"

namespace muster {

/// Removes what only tools read, and what some devices therefore lack the extensions for: the instructions of every
/// NonSemantic set, printf among them, and the decorations that describe HLSL's semantics, types and counters.
void stripNonSemantic(Module& module);

} // namespace muster
