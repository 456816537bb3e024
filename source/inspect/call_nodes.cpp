#include "inspect/call_nodes.hpp"

#include "diagnostics/stage_names.hpp"
#include "ir/call_graph.hpp"
#include "ir/location.hpp"
#include "ir/stage_rules.hpp"

#include <map>

namespace muster::inspection {

std::vector<CallNode> callNodes(const Module& module) {
    const CallGraph graph(module);
    std::vector<Id> functions = graph.reachedFrom(rootFunctions(module));
    std::reverse(functions.begin(), functions.end());
    std::vector<CallNode> nodes;
    IdMap<uint32_t> numbers;
    std::map<uint32_t, uint32_t> versions; ///< By origin.
    for (const Id function : functions) {
        numbers[function] = static_cast<uint32_t>(nodes.size());
        nodes.push_back({functionName(module, function), locate(module, function)});
        ++versions[module[function].origin];
    }
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        CallNode& node = nodes[numbers[entryFunction(module, entryPoint)]];
        node.stages |= static_cast<uint32_t>(stageOfEntry(module, entryPoint));
        node.isEntry = true;
    }
    for (const Id function : functions) {
        CallNode& node = nodes[numbers[function]];
        node.isClone = module[function].origin != 0 && versions[module[function].origin] > 1;
        for (const CallGraph::Edge& edge : graph.edges(function)) {
            node.callees.push_back(numbers[edge.callee]);
            nodes[numbers[edge.callee]].stages |= node.stages;
        }
        std::sort(node.callees.begin(), node.callees.end());
        node.callees.erase(std::unique(node.callees.begin(), node.callees.end()), node.callees.end());
    }
    return nodes;
}

std::vector<std::string> stageNames(uint32_t stages) {
    std::vector<std::string> names;
    for (uint32_t bit = 1; bit != 0; bit <<= 1)
        if ((stages & bit) != 0) names.emplace_back(identifierOf(static_cast<Stage>(bit)));
    return names;
}

} // namespace muster::inspection
