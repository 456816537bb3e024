#include "passes/transform/stage/describe.hpp"

#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"

namespace muster {

std::vector<Note> callChainNotes(const Module& module, std::span<const Id> path) {
    std::vector<Note> notes;
    Id inner = Id::None;
    for (size_t i = path.size(); i-- > 0;) {
        for (Id site = path[i]; site != Id::None; site = module[site].inlinedAt) {
            if (inner != Id::None) {
                const Location place = locate(module, site);
                notes.push_back(
                    {place, "'" + place.function + "' calls '" + locate(module, inner).function + "' here"});
            }
            inner = site;
        }
    }
    return notes;
}

std::vector<Note> callChainTo(const Module& module, const CallGraph& graph, std::span<const Id> roots, Id inst) {
    IdMap<Id> firstSite;
    for (const Id function : graph.reachedFrom(roots))
        for (const CallGraph::Edge& edge : graph.edges(function))
            if (firstSite.get(edge.callee) == Id::None) firstSite[edge.callee] = edge.site;
    std::vector<Id> path;
    for (; inst != Id::None; inst = firstSite.get(module.parent(module.parent(inst)))) path.push_back(inst);
    std::reverse(path.begin(), path.end());
    return callChainNotes(module, path);
}

std::string variableName(const Module& module, Id variable) {
    std::string name = nameOf(module, variable);
    if (name.empty()) name = nameOf(module, innermostPointee(module, variable));
    return name.empty() ? "at word " + std::to_string(module.origin(variable).wordOffset) : "'" + name + "'";
}

std::string describeVariable(const Module& module, Id variable) {
    if (const auto builtIn = builtInWithin(module, variable)) return "built-in " + std::string(nameOf(*builtIn));
    return std::string(nameOf(storageClassOf(module, variable))) + " variable " + variableName(module, variable);
}

} // namespace muster
