#include "pipeline/universal_limits.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/cfg.hpp"
#include "ir/limits.hpp"
#include "ir/views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace muster {
namespace {

void requireAtMost(uint32_t limit, size_t count, const char* what) {
    if (count <= limit) return;
    throw Refusal(RuleId::Limit,
                  fmt::format("the module passes a limit of SPIR-V: it has {} {}, and at most {} are allowed", count,
                              what, limit),
                  "split or flatten that part of the shader; if inlining made it grow, keep the calls with -O0");
}

void checkGlobalLimits(const Module& module) {
    size_t variables = 0;
    IdMap<uint32_t> structDepth;
    for (const Id global : module.children(Id::Globals)) {
        variables += isVariable(module.op(global)) ? 1 : 0;
        if (const view::FunctionType function{module, global})
            requireAtMost(255, function.parameters().size(), "parameters in one function");
        const view::StructType structure{module, global};
        if (!structure) continue;
        requireAtMost(16'383, structure.members().size(), "members in one struct");
        uint32_t deepest = 0;
        for (const Id member : structure.members()) deepest = std::max(deepest, structDepth.get(member));
        requireAtMost(255, structDepth[global] = deepest + 1, "levels of nested structs");
    }
    requireAtMost(65'535, variables, "global variables");
}

/// A `Cfg` needs valid control flow. This walk gives a header's exits their depths before it enters the construct.
uint32_t deepestNesting(const Module& module, Id function, IdMap<uint32_t>& depthPlusOne) {
    std::vector<Id> pending;
    uint32_t deepest = 0;
    const auto reach = [&](Id block, uint32_t depth) {
        if (module.op(block) != OpLabel || depthPlusOne.get(block) != 0) return;
        depthPlusOne[block] = depth + 1;
        deepest = std::max(deepest, depth);
        pending.push_back(block);
    };
    reach(module.entryBlock(function), 0);
    while (!pending.empty()) {
        const Id block = pending.back();
        pending.pop_back();
        uint32_t depth = depthPlusOne.get(block) - 1;
        const Id merge = module.mergeInstruction(block);
        if (merge != Id::None) reach(view::Merge{module, merge}.mergeBlock(), depth++);
        if (const view::LoopMerge loop{module, merge}) reach(loop.continueTarget(), depth);
        const Id terminator = module.terminator(block);
        forEachTargetOperand(module, terminator, [&](uint32_t i) { reach(module.arg(terminator, i), depth); });
    }
    return deepest;
}

} // namespace

void refusePastUniversalLimits(const Module& module) {
    checkGlobalLimits(module);
    IdMap<uint32_t> depths;
    for (const Id function : module.children(Id::Functions)) {
        size_t variables = 0;
        module.forEachInstruction(function, [&](Id inst) {
            variables += isVariable(module.op(inst)) ? 1 : 0;
            if (const view::Switch branch{module, inst})
                requireAtMost(16'383, branch.caseCount(), "cases in one switch");
            if (const view::AnyAccessChain chain{module, inst})
                requireAtMost(255, chain.indices().size(), "indices in one access chain");
            if (const view::CompositeExtract extract{module, inst})
                requireAtMost(255, extract.indices().size(), "indices in one extraction");
            if (const view::CompositeInsert insert{module, inst})
                requireAtMost(255, insert.indices().size(), "indices in one insertion");
        });
        requireAtMost(524'287, variables, "variables in one function");
        requireAtMost(maxNesting, deepestNesting(module, function, depths), "levels of nested control flow");
    }
}

} // namespace muster
