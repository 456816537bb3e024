#pragma once

#include "ir/call_graph.hpp"
#include "ir/stage_rules.hpp"

namespace muster {

/// Which stages may run each function with all that it calls, as the module was when this was made.
class StageLimits {
public:
    explicit StageLimits(const Module& source);

    bool allows(Id function, StageSet stageBit) const { return (limits.get(function) & stageBit) != 0; }
    StageSet bitOf(Id entryPoint) const { return stageBitOf(module, modes, entryPoint); }
    /// The entry points that reach something that their stage may not use.
    const std::vector<Id>& offenders() const { return offendingEntries; }
    const CallGraph& calls() const { return graph; }

    /// Throws the `stage-mismatch` refusal if there is an offender.
    void refuseOffenders() const;

private:
    StageSet stagesOf(Id inst) const;
    Id firstOffence(Id function, StageSet stageBit) const;

    const Module& module;
    CallGraph graph;
    ExecutionModes modes;
    IdMap<StageSet> limits; ///< Of global variables and functions.
    std::vector<Id> offendingEntries;
};

} // namespace muster
