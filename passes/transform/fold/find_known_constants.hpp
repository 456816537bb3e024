#pragma once

#include "passes/plan/known_constants.hpp"

namespace muster {

/// Adds the constants to the module, and replaces no instruction.
plan::KnownConstants findKnownConstants(Module& module);

} // namespace muster
