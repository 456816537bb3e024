// Puts what the executor found into the user's own names.
#pragma once

#include "passes/execute/fault.hpp"

#include <muster/diagnostic.hpp>

#include <string>

namespace muster::execute {

/// The rule, the severity, both lines, the invocations and the loops' turns, with a witness that has no inputs yet.
/// A harmless race and an undefined value are warnings. It has no fingerprint.
Diagnostic describe(const Module& module, const Fault& fault);

/// Such as "tile[3].y", or "binding 2[5]" in a module without names.
std::string elementName(const Module& module, const Place& place);

} // namespace muster::execute
