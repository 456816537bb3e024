#include "ir/cfg.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {

Id takenTarget(const Module& module, Id terminator, uint64_t bits) {
    if (const view::BranchConditional branch{module, terminator}) return branch.target(bits != 0);
    const view::Switch cases{module, terminator};
    const uint64_t mask = widthMask(bitWidth(module, module.type(cases.selector())));
    for (uint32_t i = 0; i < cases.caseCount(); ++i)
        if ((cases.caseValue(i) & mask) == bits) return cases.caseTarget(i);
    return cases.defaultTarget();
}

Cfg::Cfg(const Module& module, Id function) : source(&module) {
    if (module.graphedFunction == function) {
        assert(*module.latestGraph == FlowGraph(module, function));
    } else {
        module.latestGraph.reset(); // So that the next can have its memory.
        module.latestGraph = std::make_shared<const FlowGraph>(module, function);
        module.graphedFunction = function;
    }
    graph = module.latestGraph;
    blocks = graph->blocks;
}

} // namespace muster
