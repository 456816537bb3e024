// Puts what the executor found into the user's own names.
#pragma once

#include "passes/execute/fault.hpp"

#include <muster/diagnostic.hpp>

#include <functional>
#include <string>

namespace muster::execute {

/// The rule, the severity, both lines, the invocations and the loops' turns, with a witness that has no inputs yet.
/// A harmless race and an undefined value are warnings. It has no fingerprint.
/// `shownLine` gives the number that a message calls a loop's line by, for a shader that is embedded in another file.
Diagnostic describe(const Module& module, const Fault& fault,
                    const std::function<uint32_t(const Location&)>& shownLine = {});

/// Such as "tile[3].y", or "binding 2[5]" in a module without names.
std::string elementName(const Module& module, const Place& place);

} // namespace muster::execute
