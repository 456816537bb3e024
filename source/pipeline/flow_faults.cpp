#include "pipeline/flow_faults.hpp"

#include "ir/cfg.hpp"

namespace muster {

std::optional<std::string> strayBackEdge(const Module& module) {
    for (const Id function : module.children(Id::Functions)) {
        if (module.entryBlock(function) == Id::None) continue;
        const Cfg cfg(module, function);
        for (uint32_t block = 0; block < cfg.size(); ++block)
            for (const uint32_t target : cfg.successors(block))
                if (target <= block && !cfg.contains(target, block))
                    return "a loop's back edge must come before its merge block, and one comes from it or after it";
    }
    return std::nullopt;
}

std::optional<std::string> selectionWithoutMerge(const Module& module) {
    for (const Id function : module.children(Id::Functions)) {
        if (module.entryBlock(function) == Id::None) continue;
        const Cfg cfg(module, function);
        std::vector<bool> isExit(cfg.size());
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (cfg[block].isHeader()) isExit[cfg[block].merge] = true;
            if (cfg[block].isLoopHeader()) isExit[cfg[block].continueTarget] = true;
            const auto targets = cfg.successors(block);
            if (targets.size() == 2 && !isExit[targets[0]] && !isExit[targets[1]] &&
                module.op(module.mergeInstruction(cfg[block].label)) != OpSelectionMerge)
                return "a conditional branch that leaves no construct must have an OpSelectionMerge, and one has none";
        }
    }
    return std::nullopt;
}

} // namespace muster
