#pragma once

#include "ir/call_graph.hpp"
#include "ir/facts.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/memory/access_path.hpp"

#include <vector>

namespace muster::analysis {

struct PointerUse {
    Id inst = Id::None;
    AccessPath path;
};

/// Wherever an entry point does more with a pointer into one of these variables than to derive another from it.
inline std::vector<PointerUse> usesOfVariables(const Module& module, const CallGraph& graph, Id entryPoint,
                                               const IdSet& variables) {
    std::vector<PointerUse> uses;
    const Id root = entryFunction(module, entryPoint);
    for (const Id function : graph.reachedFrom({&root, 1})) {
        module.forEachInstruction(function, [&](Id inst) {
            if (view::AccessChain{module, inst} || module.op(inst) == OpCopyObject || isDebugInfo(module, inst)) return;
            module.forEachArg(inst, [&](Id arg) {
                if (!isPointer(module, arg)) return;
                if (const AccessPath path(module, arg); variables.contains(path.base)) uses.push_back({inst, path});
            });
        });
    }
    return uses;
}

} // namespace muster::analysis
