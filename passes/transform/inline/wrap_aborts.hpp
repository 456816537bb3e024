#pragma once

#include "ir/call_graph.hpp"

namespace muster {

/// A continue construct can't hold an instruction that ends the invocation. So calls from one go to copies of their
/// callees in which each such instruction is a call of a function that holds nothing else. Those functions are added to
/// `wrappers` and must not be inlined. Returns whether anything changed.
bool wrapAbortsInContinueConstructs(Module& module, const CallGraph& graph, std::span<const Id> calleesFirst,
                                    IdSet& wrappers);

} // namespace muster
