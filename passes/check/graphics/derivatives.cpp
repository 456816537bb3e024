#include "passes/check/graphics/derivatives.hpp"

#include "diagnostics/rules.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"
#include "passes/analysis/control/reconvergence.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"
#include "passes/check/causes.hpp"

#include <algorithm>
#include <cstdint>
#include <fmt/format.h>
#include <string>
#include <vector>

namespace muster::graphics {
namespace {

using analysis::Reconvergence;

/// A branch at which the invocations of a quad may part.
struct QuadSplit {
    uint32_t block;
    Reconvergence::Split extent;
};

/// The longest come first.
std::vector<QuadSplit> findQuadSplits(const Cfg& cfg, analysis::Uniformity& uniformity) {
    std::vector<QuadSplit> splits;
    for (uint32_t block = 0; block < cfg.size(); ++block)
        if (uniformity.branches.conditionOf(block) != Id::None &&
            uniformity.variationOfBranch(block).scope(analysis::Variation::WithoutRaces) ==
                analysis::Scope::Invocation &&
            uniformity.explainBranch(block, analysis::Variation::WithoutRaces).origin.kind !=
                analysis::Explanation::Origin::Uninitialized)
            splits.push_back({block, uniformity.reconvergence().splitAt(block)});
    std::ranges::stable_sort(splits, [](const auto& a, const auto& b) { return a.extent.end > b.extent.end; });
    return splits;
}

/// For each block, the longest split that it lies in, or null. A fix has to get past that one.
std::vector<const QuadSplit*> splitsByBlock(const Module& module, const Cfg& cfg,
                                            const std::vector<QuadSplit>& splits) {
    std::vector<const QuadSplit*> byBlock(cfg.size());
    // A block that a longer split has marked has passed that mark on, so each block is visited once.
    for (const QuadSplit& split : splits) {
        for (std::vector<uint32_t> pending{split.block}; !pending.empty();) {
            const uint32_t from = pending.back();
            pending.pop_back();
            for (const uint32_t target : cfg.successors(from)) {
                if (target >= split.extent.end || byBlock[target] != nullptr ||
                    analysis::isDeadBackEdge(module, cfg, from, target))
                    continue;
                byBlock[target] = &split;
                pending.push_back(target);
            }
        }
    }
    return byBlock;
}

Diagnostic describeDerivative(const Module& module, const Cfg& cfg, Id site, Id condition, const QuadSplit& split,
                              const analysis::Explanation& why) {
    const bool isSample = static_cast<bool>(view::ImageAccess{module, site});
    const Id exit =
        split.extent.exitBlock != Cfg::none ? module.terminator(cfg[split.extent.exitBlock].label) : Id::None;
    const bool isKilled = module.op(exit) == OpKill || module.op(exit) == OpTerminateInvocation;
    const bool isInLoop = !isKilled && split.extent.loop != Cfg::none;

    const char* before = isKilled ? "before the discard" : isInLoop ? "before the loop" : "before the branch";
    std::string fix = !isSample ? fmt::format("compute it {}", before)
                      : isInLoop
                          ? "take the derivatives before the loop and use textureGrad() or SampleGrad(); or name the "
                            "level, with textureLod() or SampleLevel()"
                          : fmt::format("sample {}; or take the derivatives there and use textureGrad() or "
                                        "SampleGrad(); or name the level, with textureLod() or SampleLevel()",
                                        before);
    if (isKilled) fix += "; or use demote in place of discard, which keeps the fragment as a helper";
    Diagnostic warning = diagnose(RuleId::DivergentDerivative,
                                  fmt::format("this {} needs the whole quad, and part of it may be missing",
                                              isSample ? "sample's level of detail" : "derivative"),
                                  fix, locate(module, site));

    analysis::NoteWriter notes(module, warning);
    if (isKilled) notes.note(exit, "some fragments are killed here");
    const char* effect = isKilled   ? "that depends on"
                         : isInLoop ? "invocations leave the loop in different turns, on"
                                    : "it depends on";
    notes.note(condition, fmt::format("{} this condition, which can differ within a quad", effect));
    notes.noteCalls(site, condition, isSample ? "the sample is reached" : "the derivative is reached");
    notes.noteCalls(condition, site, "the condition is reached");
    notes.noteCauses(why, condition);
    return warning;
}

} // namespace

void checkDerivatives(const Module& module, const Cfg& cfg, const analysis::Workgroup& workgroup, QuadLayout layout,
                      Warnings& warnings) {
    std::vector<Id> sites;
    for (uint32_t block = 0; block < cfg.size(); ++block)
        for (const Id inst : module.children(cfg[block].label))
            if (has(factsOf(module.op(inst)), Fact::Derivative)) sites.push_back(inst);
    if (sites.empty()) return;

    analysis::Uniformity uniformity(module, cfg, workgroup);
    uniformity.isTakenAsUniform = [&](Id value) { return isTakenAsSameForQuad(module, value, layout); };
    const std::vector<QuadSplit> splits = findQuadSplits(cfg, uniformity);
    const std::vector<const QuadSplit*> byBlock = splitsByBlock(module, cfg, splits);
    for (const Id site : sites) {
        const QuadSplit* split = byBlock[cfg.blockOf(site)];
        if (split == nullptr) continue;
        const analysis::Explanation why = uniformity.explainBranch(split->block, analysis::Variation::WithoutRaces);
        const Id condition = analysis::conditionSite(module, module.terminator(cfg[split->block].label));
        warnings.add(
            {nameOf(RuleId::DivergentDerivative), site, condition, analysis::userName(module, why.origin.variable)},
            [&] { return describeDerivative(module, cfg, site, condition, *split, why); });
    }
}

} // namespace muster::graphics
