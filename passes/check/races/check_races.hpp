// Proves shared memory free of races, or shows the race. docs/races.md has the rules, and says how it works.
#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

namespace muster {

/// The module is inlined and in SSA form, and `result` has the barrier check's verdicts and findings. This fills in
/// what each verdict says of shared memory, and adds the findings of the rules that need a witness.
void checkRaces(const Module& module, const Assumptions& stated, Result& result);

} // namespace muster
