#pragma once

#include "ir/call_graph.hpp"
#include "passes/transform/dead/remove_dead_code.hpp"

namespace muster {

/// What execution modes are declared for.
struct ModeUsage {
    bool quads = false; ///< Derivatives, or quad operations.
    bool interlock = false;
    bool depth = false;
};

/// What some functions use of the things that entry points declare.
struct Usage {
    Usage(const Module& module, std::span<const Id> functions);

    IdSet variables;
    ModeUsage modes;
    std::vector<Id> integerInputs;
    std::vector<Id> outputs; ///< With a task's payload.
    Id quadVote = Id::None;  ///< One of them.
};

/// The same for a whole module, before it is specialized.
struct EarlierUsage {
    EarlierUsage(const Module& module, const CallGraph& graph);

    IdSet variables;
    IdMap<ModeUsage> byEntryPoint;
};

/// Takes the variables and execution modes that were in use `before` specialization, and those that a stage may not
/// have, from each entry point that no longer uses them. An output that the next stage may read stays.
void dropLeftovers(Module& module, const EarlierUsage& before, Preserved preserved);

} // namespace muster
