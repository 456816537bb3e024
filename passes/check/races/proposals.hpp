// Where a barrier would part the two accesses of a race.
#pragma once

#include "passes/check/witness/kernel.hpp"
#include "passes/execute/fault.hpp"

#include <muster/diagnostic.hpp>

#include <cstdint>
#include <functional>
#include <vector>

namespace muster::races {

class BarrierPlaces {
public:
    /// `isUniform` says whether the whole workgroup runs a block together.
    BarrierPlaces(const Kernel& source, std::function<bool(uint32_t block)> isUniform);

    struct Place {
        BarrierProposal proposal;
        uint32_t block;
        uint32_t position; ///< Of the instruction that it comes before, counted through the function.
    };
    /// The best first. None if the accesses are of two workgroups or of one statement, or if not all invocations pass
    /// anywhere between them.
    std::vector<Place> between(const execute::Fault& race) const;
    bool parts(const Place& place, const execute::Fault& race) const;
    /// Whether both accesses belong to one execution of one statement, as in an update in place.
    bool isInOneStatement(const execute::Fault& race) const;

private:
    /// The outermost loop in whose different turns the accesses happen, or `none`.
    uint32_t loopBetween(const execute::Fault& race) const;

    const Module& module;
    const Cfg& cfg;
    std::function<bool(uint32_t block)> runsTogether;
    IdMap<uint32_t> positions;
    IdMap<Id> firstOfCall; ///< By inlined call.
};

} // namespace muster::races
