// Finds the branches that keep part of a workgroup from a barrier.
#pragma once

#include "passes/analysis/control/reconvergence.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"
#include "passes/check/barriers/collectives.hpp"
#include "passes/check/barriers/modes.hpp"

namespace muster::analysis {

struct Fault {
    Id barrier = Id::None; ///< The nearest one at risk.
    Id branch = Id::None;
    Reconvergence::Exit way = Reconvergence::Exit::None;
    Id exit = Id::None;         ///< The return, break or continue, if the barrier isn't simply under the branch.
    bool isInLoop = false;      ///< The barrier is missed in a later iteration of a loop around the branch.
    Id specConstant = Id::None; ///< One whose value might rule the fault out.
    Explanation why{};
    std::vector<Mode> modes{}; ///< Those under which the barrier, or the write that races, is reached.
};

struct EntryPointFaults {
    uint32_t barriers = 0;
    std::vector<Fault> faults{};
    Uniformity::Reliance reliance{};
    std::vector<Id> trustedTests{}; ///< Of loops whose counters are taken not to wrap.
};

class FaultSearch {
public:
    explicit FaultSearch(const Module& source) : module(source), sizes(source), collectives(source) {}

    /// A branch that splits the workgroup only because another fault does is left out.
    EntryPointFaults in(Id entryPoint, uint32_t subgroupSize, bool isOneWorkgroup) const;

private:
    const Module& module;
    SizeDeclarations sizes;
    Collectives collectives;
};

} // namespace muster::analysis
