#pragma once

#include "ir/call_graph.hpp"

namespace muster {

/// Works out from the call graph what inlining all calls below `roots` gives, and throws the `limit` refusal if that is
/// too large or nests too deep. Returns the number of instructions.
uint64_t checkInliningLimits(const Module& module, const CallGraph& graph, std::span<const Id> roots,
                             uint64_t maxInstructions);

} // namespace muster
