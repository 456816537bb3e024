// From the faults that runs have shown to findings, one for each cause.
#pragma once

#include "passes/check/races/proposals.hpp"
#include "passes/check/witness/trials.hpp"

#include <muster/diagnostic.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace muster::races {

/// A fault that the judge has admitted.
struct Shown {
    execute::Fault fault;
    Inputs inputs;
    Diagnostic diagnostic; ///< With its witness.
    std::set<uint32_t> subgroupSizes{};

    /// Whether the same instructions are at fault in the same way.
    bool isSameAs(const execute::Fault& other) const;
    bool isAtSamePlace(const execute::Fault& other) const;
    bool hasEqualStores() const { return fault.harmless == execute::Harmless::EqualValues; }
    bool isInSharedMemory() const;
    bool isHarmless() const { return fault.harmless != execute::Harmless::No; }
};

/// `triedSizes` are the subgroup sizes that were searched: one if it is stated, or makes no difference.
std::vector<Shown> mergeByCause(const Kernel& kernel, const BarrierPlaces& places, std::vector<Shown> shown,
                                const std::vector<uint32_t>& triedSizes, bool mayMissBarrier);

} // namespace muster::races
