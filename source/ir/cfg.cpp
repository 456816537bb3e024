#include "ir/cfg.hpp"

#include "ir/types.hpp"

namespace muster {

Id takenTarget(const Module& module, Id terminator, uint64_t bits) {
    if (module.op(terminator) == OpBranchConditional) return module.arg(terminator, bits != 0 ? 1 : 2);
    const uint32_t width = bitWidth(module, module.type(module.arg(terminator, 0)));
    const uint32_t words = width > 32 ? 2 : 1;
    for (uint32_t i = 2; i < module.count(terminator); i += words + 1) {
        const uint64_t high = words == 2 ? module.literal(terminator, i + 1) : 0;
        if (((high << 32 | module.literal(terminator, i)) & widthMask(width)) == bits)
            return module.arg(terminator, i + words);
    }
    return module.arg(terminator, 1);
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
