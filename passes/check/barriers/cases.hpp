// Proof by cases, for code that is right only because two tests agree:
//
//     if (!TILED && x >= n) return;      splits the workgroup, but only if TILED is false
//     if (TILED) barrier();              and then there is no barrier
//
// Each case is a copy of the module in which something is constant, and is searched for faults again. A branch is
// harmless if it is in every case of one such split. So each branch needs only the splits that bear on it, and the
// cases of independent branches add up instead of multiplying.
#pragma once

#include "passes/check/barriers/faults.hpp"
#include "passes/check/specializer.hpp"

#include <cstdint>
#include <vector>

namespace muster::analysis {

/// Clears the faults if all are harmless, and adds what that relies on.
void proveByCases(const Module& module, const Launch& launch, const Specializer& specialize, EntryPointFaults& found);

/// Each load of the subgroup's size, with that size, and of the number of full subgroups; none if `size` is 0.
std::vector<Specialization::Known> subgroupSizeLoads(const Module& module, Id entryPoint, uint32_t size);

} // namespace muster::analysis
