// Finds the branches that keep part of a workgroup from a barrier: those whose condition splits the workgroup, and
// from which a barrier can be reached before the invocations have reconverged.
#pragma once

#include "passes/analysis/uniformity/uniformity.hpp"
#include "passes/check/barriers/collectives.hpp"
#include "passes/check/barriers/modes.hpp"

#include <muster/muster.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace muster::analysis {

struct Fault {
    Id barrier = Id::None; ///< The nearest one at risk.
    Id branch = Id::None;
    Reconvergence::Exit way = Reconvergence::Exit::None;
    Id exit = Id::None;         ///< The return, break or continue, if the barrier isn't simply under the branch.
    bool leavesRegion = false;  ///< The exit is out of a switch without cases, which stands for another kind.
    bool neverEnds = false;     ///< In place of an exit there is a loop that nobody comes out of.
    bool isInLoop = false;      ///< The barrier is missed in a later iteration of a loop around the branch.
    Id specConstant = Id::None; ///< One whose value might rule the fault out.
    Explanation why{};
    std::vector<Mode> modes{}; ///< Those that the barrier, the write that races, or a value on the way depends on.
    /// The terminator that is at fault, and those that split the workgroup only because it does.
    std::vector<Id> branches{};
    std::set<std::string> clauses{}; ///< Of their conditions; see identity.hpp.
};

/// Values of specialization constants.
struct Setting {
    std::vector<SpecValue> values{};
    std::string description{}; ///< Such as "local_size_y is 1".
};

struct EntryPointFaults {
    uint32_t barriers = 0;
    std::vector<Fault> faults{};
    Reliance reliance{};
    size_t exhaustedCases = 0; ///< The limit, if a proof by cases ended there.
    Setting safeSetting{};
};

/// An entry point, with what is known of how it is run.
struct Launch {
    Id entryPoint;
    uint32_t subgroupSize = 0;
    bool isOneWorkgroup = false;
};

class FaultSearch {
public:
    explicit FaultSearch(const Module& source) : module(source), sizes(source), collectives(source) {}

    EntryPointFaults in(const Launch& launch) const;

private:
    const Module& module;
    SizeDeclarations sizes;
    Collectives collectives;
};

} // namespace muster::analysis
