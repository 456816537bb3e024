#include "passes/transform/inline/kept_calls.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/inline/single_return.hpp"

namespace muster {
namespace {

/// Only variables and parameters can have these, so the one behind each argument gets them for all its accesses. False
/// if an argument has none behind it.
bool passQualifiers(Module& module, view::Call call) {
    uint32_t position = 0;
    for (const Id parameter : module.parameters(call.callee())) {
        const Id argument = call.argument(position++);
        for (const auto kind : {spv::Decoration::Volatile, spv::Decoration::Coherent}) {
            if (!hasDecoration(module, parameter, kind)) continue;
            const Id base = basePointer(module, pointerBehind(module, argument));
            if (!isVariable(module.op(base)) && module.op(base) != OpFunctionParameter) return false;
            ensureDecoration(module, base, kind);
        }
    }
    return true;
}

void refuseBarriersIn(const Module& module, const CallGraph& graph, Id function, const char* reason) {
    for (const Id inner : graph.reachedFrom({&function, 1})) {
        module.forEachInstruction(inner, [&](Id inst) {
            if (!has(factsOf(module.op(inst)), Fact::Collective)) return;
            throw Refusal(RuleId::UnsupportedInstruction,
                          "'" + functionName(module, function) + "' has a barrier, but can't be inlined, as " + reason,
                          "move the barrier to the caller", locate(module, inst));
        });
    }
}

} // namespace

void findKeptCalls(Module& module, const CallGraph& graph, std::span<const Id> calleesFirst, ImageResults imageResults,
                   IdSet& kept) {
    const auto keep = [&](Id function, const char* reason) {
        if (kept.insert(function)) refuseBarriersIn(module, graph, function, reason);
    };
    for (const Id function : calleesFirst) {
        if (module.entryBlock(function) == Id::None) continue;
        if (imageResults == ImageResults::KeepCall && !canMakeSingleReturn(module, function))
            keep(function, "its returns choose between images");
        for (const CallGraph::Edge& edge : graph.edges(function)) {
            if (module.op(edge.site) != OpFunctionCall) continue;
            if (!passQualifiers(module, {module, edge.site}))
                keep(edge.callee, "it takes a computed pointer as volatile or coherent");
        }
    }
}

} // namespace muster
