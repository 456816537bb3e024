// Races that are written on purpose, and give the same results in every order.
#pragma once

#include "passes/check/witness/kernel.hpp"
#include "passes/execute/fault.hpp"

namespace muster::races {

/// Of a plain load and a write that races with it: why it does no harm, if their code alone shows that.
execute::Harmless harmlessIdiomOf(const Kernel& kernel, const Access& load, const Access& write);

} // namespace muster::races
