// Control flow that is not structured, though the Khronos validator accepts it. Both take a module that it accepts.
#pragma once

#include "ir/module.hpp"

#include <optional>
#include <string>

namespace muster {

/// A loop whose header is its own continue target can have its back edge after its merge block. Every pass takes a
/// loop to end at its merge block, so this is refused beforehand.
std::optional<std::string> strayBackEdge(const Module& module);

/// A conditional branch needs a merge instruction unless it leaves a construct. The validator also lets it off if an
/// earlier branch has one of its targets. That does no harm until the earlier branch is folded away.
std::optional<std::string> selectionWithoutMerge(const Module& module);

} // namespace muster
