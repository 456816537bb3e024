#include "passes/analysis/uniformity/dependence_graph.hpp"

#include <bit>

namespace muster::analysis {

Scope Variation::scope(View view) const { return static_cast<Scope>(std::popcount(bits >> (4U * view) & 0xFU)); }

DependenceGraph::Node DependenceGraph::add() {
    nodes.emplace_back();
    return static_cast<Node>(nodes.size() - 1);
}

DependenceGraph::Node DependenceGraph::addMeet(Node explained, Node bound) {
    const Node meet = add();
    nodes[meet].meets = {explained, bound};
    depend(meet, explained);
    depend(meet, bound);
    return meet;
}

void DependenceGraph::depend(Node user, Node used) {
    uses.push_back({user, nodes[used].firstUse});
    nodes[used].firstUse = static_cast<uint32_t>(uses.size() - 1);
    pass(used, uses.back());
}

void DependenceGraph::pass(Node used, const Use& use) {
    const auto [explained, bound] = nodes[use.user].meets;
    if (explained == none) return lift(use.user, nodes[used].bits, used);
    // If the bound would hold but for a race, the race is the cause.
    const bool boundHolds = !variationOf(bound).splitsWorkgroup(Variation::WithoutRaces);
    lift(use.user, nodes[explained].bits & nodes[bound].bits, boundHolds ? bound : explained);
}

void DependenceGraph::lift(Node node, uint16_t bits, Node cause) {
    Entry& entry = nodes[node];
    if ((bits & ~entry.bits) == 0) return;
    for (const Variation::View view : {Variation::Actual, Variation::WithoutRaces}) {
        if (Variation{entry.bits}.splitsWorkgroup(view) || !Variation{bits}.splitsWorkgroup(view)) continue;
        entry.causes[view] = cause;
        entry.roots[view] = cause == none ? node : nodes[cause].roots[view];
    }
    if ((bits & ~entry.bits & Variation::raceBit) != 0) entry.race = cause == none ? node : nodes[cause].race;
    entry.bits |= bits;
    risen.push_back(node);
}

const std::vector<DependenceGraph::Node>& DependenceGraph::inputsOf(Node node) {
    if (listedUses != uses.size() || inputs.size() != nodes.size()) {
        listedUses = uses.size();
        inputs.assign(nodes.size(), {});
        for (Node used = 0; used < nodes.size(); ++used)
            for (uint32_t use = nodes[used].firstUse; use != none; use = uses[use].next)
                inputs[uses[use].user].push_back(used);
    }
    return inputs[node];
}

void DependenceGraph::propagate() {
    // First in, first out, which keeps the chains of causes short.
    for (size_t next = 0; next < risen.size(); ++next) {
        const Node node = risen[next];
        for (uint32_t use = nodes[node].firstUse; use != none; use = uses[use].next) pass(node, uses[use]);
    }
    risen.clear();
}

} // namespace muster::analysis
