#pragma once

#include "ir/call_graph.hpp"
#include "passes/transform/inline/inline_calls.hpp"

namespace muster {

/// Adds to `kept` the functions that inlining would change, and throws `Refusal` if one has a barrier, since the check
/// couldn't follow it. Where it can, it spares a function that by moving its parameters' qualifiers to the arguments.
void findKeptCalls(Module& module, const CallGraph& graph, std::span<const Id> calleesFirst, ImageResults imageResults,
                   IdSet& kept);

} // namespace muster
