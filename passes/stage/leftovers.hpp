#pragma once

#include "ir/call_graph.hpp"
#include "passes/dead/remove_dead_code.hpp"

namespace muster {

/// What some functions use of the things that entry points declare.
struct Usage {
    Usage(const Module& module, std::span<const Id> functions);

    IdSet variables;
    std::vector<Id> integerInputs;
    bool quads = false; ///< Derivatives, or quad operations.
    bool interlock = false;
    bool depth = false;
    Id quadVote = Id::None; ///< One of them.
};

/// Takes the variables and execution modes that were in use `before` specialization, and those that a stage may not
/// have, from each entry point that no longer uses them. An output that the next stage may read stays.
void dropLeftovers(Module& module, const Usage& before, Preserved preserved);

} // namespace muster
