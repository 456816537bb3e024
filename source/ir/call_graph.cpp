#include "ir/call_graph.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/facts.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"

namespace muster {
namespace {

struct CallFrame {
    Id function;
    uint32_t nextEdge;
};

[[noreturn]] void refuseCycle(const Module& module, const CallGraph& graph, std::span<const CallFrame> path,
                              Id callee) {
    while (path.front().function != callee) path = path.subspan(1);
    Diagnostic cycle = diagnose(RuleId::CallCycle, "functions call each other in a cycle: ");
    cycle.fix = "turn the recursion into a loop, with an array as its stack if it needs one";
    for (const CallFrame& frame : path) {
        const CallGraph::Edge& edge = graph.edges(frame.function)[frame.nextEdge - 1];
        const std::string caller = functionName(module, frame.function);
        cycle.message += caller + " -> ";
        cycle.location = locate(module, edge.site);
        cycle.notes.push_back(
            {cycle.location, "'" + caller + "' calls '" + functionName(module, edge.callee) + "' here"});
    }
    cycle.message += functionName(module, callee);
    throw Refusal(std::move(cycle));
}

} // namespace

CallGraph::CallGraph(const Module& module) : source(&module) {
    std::vector<Id> functions;
    for (const Id function : module.children(Id::Functions)) {
        functions.push_back(function);
        const auto first = static_cast<uint32_t>(edgeList.size());
        module.forEachInstruction(function, [&](Id inst) {
            if (!has(factsOf(module.op(inst)), Fact::Unknown) || isExtended(module.op(inst))) return;
            module.forEachArg(inst, [&](Id arg) {
                if (module.op(arg) == OpFunction) edgeList.push_back({inst, arg});
            });
        });
        spans[function] = {first, static_cast<uint32_t>(edgeList.size()) - first};
    }
    order = reachedFrom(functions);
}

std::vector<Id> CallGraph::reachedFrom(std::span<const Id> roots) const {
    // Marks of earlier searches are smaller, so a search costs only what it reaches.
    const uint32_t onPath = ++searches;
    const uint32_t finished = ++searches;
    std::vector<Id> reached;
    std::vector<CallFrame> path;
    const auto enter = [&](Id function) {
        if (marks[function] == onPath) refuseCycle(*source, *this, path, function);
        if (marks[function] == finished) return;
        marks[function] = onPath;
        path.push_back({function, 0});
    };
    for (const Id root : roots) {
        enter(root);
        while (!path.empty()) {
            CallFrame& frame = path.back();
            if (frame.nextEdge < edges(frame.function).size()) {
                enter(edges(frame.function)[frame.nextEdge++].callee);
            } else {
                marks[frame.function] = finished;
                reached.push_back(frame.function);
                path.pop_back();
            }
        }
    }
    return reached;
}

std::vector<Id> definedFunctions(const Module& module) {
    std::vector<Id> functions;
    for (const Id function : module.children(Id::Functions))
        if (module.entryBlock(function) != Id::None) functions.push_back(function);
    return functions;
}

bool isExported(const Module& module, Id id) {
    const Id linkage = findDecoration(module, id, spv::Decoration::LinkageAttributes);
    return linkage != Id::None && view::Decoration{module, linkage}.linkageType() != spv::LinkageType::Import;
}

std::vector<Id> rootFunctions(const Module& module) {
    IdSet entries;
    for (const Id entryPoint : module.children(Id::EntryPoints)) entries.insert(entryFunction(module, entryPoint));
    std::vector<Id> roots;
    for (const Id function : module.children(Id::Functions))
        if (entries.contains(function) || isExported(module, function)) roots.push_back(function);
    return roots;
}

} // namespace muster
