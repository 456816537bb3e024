#pragma once

#include "passes/check/specializer.hpp"

#include <muster/diagnostic.hpp>

#include <vector>

namespace muster {

/// The warnings `divergent-derivative`, `missing-non-uniform` and `uninitialized-local`, one for each cause, for the
/// entry points of every stage. docs/graphics.md has the rules.
///
/// The module is inlined and in SSA form, with constant branches pruned. `NonUniform` must not have been spread yet,
/// since that would hide where the input lacks it.
std::vector<Diagnostic> checkGraphics(const Module& module, const Assumptions& stated, const Specializer& specialize);

} // namespace muster
