// Words for the refusals of linking and specialization.
#pragma once

#include "ir/call_graph.hpp"

#include <muster/diagnostic.hpp>

namespace muster {

/// `path` holds calls from the outermost on, then any instruction. Gives a note for each call that leads to that one,
/// inlined calls too, from the innermost on.
std::vector<Note> callChainNotes(const Module& module, std::span<const Id> path);

/// The notes for one chain of calls from a root function to `inst`.
std::vector<Note> callChainTo(const Module& module, const CallGraph& graph, std::span<const Id> roots, Id inst);

/// The variable's own name, or else its block's.
std::string variableName(const Module& module, Id variable);
/// Such as "Workgroup variable 'tile'" or "built-in FragCoord".
std::string describeVariable(const Module& module, Id variable);

} // namespace muster
