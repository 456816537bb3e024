#include "passes/transform/inline/inline_limits.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/cfg.hpp"
#include "ir/facts.hpp"
#include "ir/limits.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"

namespace muster {
namespace {

/// One measure of a function after inlining, with the call that adds most to it.
struct Growth {
    uint64_t amount = 0;
    uint64_t largestShare = 0;
    Id largestCall = Id::None;

    void noteCall(Id call, uint64_t share) {
        if (share <= largestShare) return;
        largestShare = share;
        largestCall = call;
    }
};

[[noreturn]] void refuseGrowth(const Module& module, const IdMap<Growth>& growth, Id root, std::string message,
                               std::string fix) {
    Diagnostic limit = diagnose(RuleId::Limit, std::move(message), std::move(fix), locate(module, root));
    constexpr size_t maxNotes = 8;
    for (Id call = growth.get(root).largestCall; call != Id::None && limit.notes.size() < maxNotes;) {
        const Id callee = view::Call{module, call}.callee();
        limit.notes.push_back(
            {locate(module, call), "most of it through this call of '" + functionName(module, callee) + "'"});
        call = growth.get(callee).largestCall;
    }
    if (!limit.notes.empty()) limit.location = limit.notes.front().location;
    throw Refusal(std::move(limit));
}

void checkNesting(const Module& module, const CallGraph& graph, std::span<const Id> roots,
                  std::span<const Id> reached) {
    IdMap<Growth> depths;
    for (const Id function : reached) {
        if (module.entryBlock(function) == Id::None) continue;
        const Cfg cfg(module, function);
        Growth depth;
        for (uint32_t block = 0; block < cfg.size(); ++block)
            depth.amount = std::max<uint64_t>(depth.amount, cfg[block].depth);
        for (const CallGraph::Edge& edge : graph.edges(function)) {
            if (module.op(edge.site) != OpFunctionCall) continue;
            const Cfg::Block& block = cfg[cfg.blockOf(edge.site)];
            const uint64_t through = block.depth + (block.isLoopHeader() ? 1 : 0) + depths.get(edge.callee).amount;
            depth.noteCall(edge.site, through);
            depth.amount = std::max(depth.amount, through);
        }
        depths[function] = depth;
    }
    for (const Id root : roots) {
        if (depths.get(root).amount <= maxNesting) continue;
        refuseGrowth(module, depths, root,
                     "after inlining, control flow in '" + functionName(module, root) + "' would nest " +
                         std::to_string(depths.get(root).amount) + " deep, past SPIR-V's limit of 1,023",
                     "make the deepest calls outside their branches, or keep the calls with -O0 --no-check");
    }
}

} // namespace

uint64_t checkInliningLimits(const Module& module, const CallGraph& graph, std::span<const Id> roots,
                             uint64_t maxInstructions) {
    constexpr uint64_t saturated = UINT64_MAX / 2;
    const std::vector<Id> reached = graph.reachedFrom(roots);
    IdMap<Growth> sizes;
    uint64_t headers = 0;
    for (const Id function : reached) {
        Growth size;
        module.forEachInstruction(function, [&](Id inst) {
            const Op op = module.op(inst);
            const uint64_t callee = op == OpFunctionCall ? sizes.get(view::Call{module, inst}.callee()).amount : 0;
            size.noteCall(inst, callee);
            size.amount = std::min(saturated, size.amount + callee + (isDebugInfo(module, inst) ? 0 : 1));
            headers += op == OpSelectionMerge || op == OpLoopMerge ? 1 : 0;
        });
        sizes[function] = size;
    }
    uint64_t total = 0;
    for (const Id root : roots) {
        total = std::min(saturated, total + sizes.get(root).amount);
        if (total <= maxInstructions) continue;
        refuseGrowth(
            module, sizes, root,
            "inlining '" + functionName(module, root) + "' would give " + (total == saturated ? "over " : "") +
                std::to_string(total) + " instructions, past the limit of " + std::to_string(maxInstructions),
            "call the largest functions from fewer places, such as once in a loop, or raise --max-instructions");
    }
    if (headers > maxNesting) checkNesting(module, graph, roots, reached);
    return total;
}

} // namespace muster
