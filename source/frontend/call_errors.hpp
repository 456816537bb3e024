#pragma once

#include "frontend/languages.hpp"

namespace muster::frontend {

/// Gives a front end's errors about calls the rules and fixes that the same faults have in SPIR-V: `call-cycle`,
/// `unknown-callee` and `missing-result`.
void nameCallErrors(const Request& request, std::vector<Diagnostic>& diagnostics);

} // namespace muster::frontend
