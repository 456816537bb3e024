#include "passes/analysis/uniformity/uniformity.hpp"

#include "ir/types.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>

namespace muster::analysis {

constexpr size_t longestExplanation = 256;
constexpr size_t largestClause = 2048;

Uniformity::Uniformity(const Module& source, const Cfg& controlFlow, const Workgroup& shape)
    : parts(source), branches(source, controlFlow), integers(source, controlFlow, shape, parts, branches),
      module(source), cfg(controlFlow), workgroup(shape) {
    const uint64_t invocations = workgroup.invocations();
    const bool isPatch = workgroup.model == spv::ExecutionModel::TessellationControl;
    if (invocations != 0 && invocations <= workgroup.subgroupSize && !isPatch) workgroupSpans = Scope::Subgroup;
    if (invocations == 1) workgroupSpans = Scope::Invocation;
}

const Reconvergence& Uniformity::reconvergence() {
    return lazyReconvergence ? *lazyReconvergence : lazyReconvergence.emplace(module, cfg);
}

Memory& Uniformity::memory() { return lazyMemory ? *lazyMemory : lazyMemory.emplace(module, cfg, parts); }

Phases& Uniformity::phases() {
    return lazyPhases ? *lazyPhases : lazyPhases.emplace(module, cfg, workgroup, branches, memory());
}

Writes& Uniformity::writes() {
    return lazyWrites ? *lazyWrites : lazyWrites.emplace(module, cfg, parts, integers, memory(), phases());
}

LocalMemory& Uniformity::locals() {
    return lazyLocals ? *lazyLocals : lazyLocals.emplace(module, cfg, branches, integers, memory());
}

Uniformity::Node Uniformity::add(const Subject& subject) {
    const Node node = graph.add();
    subjects.resize(node);
    subjects.push_back(subject);
    return node;
}

Uniformity::Node Uniformity::nodeFor(const Subject& subject) {
    Node* node = nullptr;
    if (subject.kind == Subject::Value && subject.part.path == Path::Whole && subject.block == Cfg::none &&
        subject.excludedEdges == 0) {
        node = &wholeValues[subject.part.value];
    } else {
        const bool isVersion = subject.kind == Subject::Version;
        const std::pair key{isVersion ? uint64_t{subject.track} << 32 | subject.version.number : subject.part.key(),
                            uint64_t{subject.excludedEdges} << 48 | uint64_t{subject.block} << 16 |
                                subject.version.kind << 8 | subject.kind};
        node = &otherNodes.try_emplace(key, DependenceGraph::none).first->second;
    }
    if (*node == DependenceGraph::none) *node = add(subject);
    return *node;
}

void Uniformity::vary(Node node, Scope scope, const Explanation::Origin& origin) {
    if (scope > Scope::Workgroup && scope <= workgroupSpans) scope = Scope::Workgroup;
    if (scope > Scope::Workgroup) origins[node] = origin;
    raise(node, scope);
}

/// That of a value which is the same for a subgroup, in a block.
Scope Uniformity::scopeOfSubgroup(uint32_t block) {
    if (!workgroup.exists || workgroupSpans != Scope::Workgroup) return Scope::Subgroup;
    const Integers::OneSubgroup known = integers.isOneSubgroup(block);
    relied.fullSubgroups |= known == Integers::OneSubgroup::IfFull;
    return known == Integers::OneSubgroup::Unknown ? Scope::Subgroup : Scope::Workgroup;
}

Uniformity::Node Uniformity::bounded(Node node, Scope scope) {
    const Node bound = add({});
    raise(bound, scope <= workgroupSpans ? Scope::Workgroup : scope);
    return graph.addMeet(node, bound);
}

Variation Uniformity::solve(Node node) {
    for (; expanded < subjects.size(); ++expanded) expand(expanded);
    subjects.resize(graph.size()); // The graph adds nodes of its own.
    graph.propagate();
    settleReads();
    return graph.variationOf(node);
}

Scope Uniformity::scopeOf(Id value) { return solve(nodeFor({Subject::Value, {value}})).scope(); }

Variation Uniformity::variationOfBranch(uint32_t block) {
    return solve(nodeFor({.kind = Subject::Choice, .block = block}));
}

Scope Uniformity::controlScopeOf(uint32_t block) {
    if (!controlScopes.empty()) return controlScopes[block];
    struct Split {
        Scope scope;
        uint32_t end;
        uint32_t block;
    };
    std::vector<Split> splits;
    for (uint32_t each = 0; each < cfg.size(); ++each)
        if (branches.conditionOf(each) != Id::None)
            splits.push_back({variationOfBranch(each).scope(), reconvergence().splitAt(each).end, each});
    // Within a scope the longest splits go first, so a block that is marked has passed its mark on.
    std::sort(splits.begin(), splits.end(),
              [](const Split& a, const Split& b) { return std::tie(a.scope, b.end) < std::tie(b.scope, a.end); });
    controlScopes.assign(cfg.size(), Scope::Constant);
    for (const Split& split : splits) {
        for (std::vector<uint32_t> pending{split.block}; !pending.empty();) {
            const uint32_t from = pending.back();
            pending.pop_back();
            for (const uint32_t target : cfg.successors(from)) {
                if (target >= split.end || controlScopes[target] == split.scope ||
                    isDeadBackEdge(module, cfg, from, target))
                    continue;
                controlScopes[target] = split.scope;
                pending.push_back(target);
            }
        }
    }
    return controlScopes[block];
}

Explanation Uniformity::explainBranch(uint32_t block, Variation::View view) {
    return explain(nodeFor({.kind = Subject::Choice, .block = block}), view);
}

Uniformity::Node Uniformity::nodeAt(Id value, uint32_t block) {
    const Node node = add({});
    use(node, {value}, block);
    solve(node);
    return node;
}

Variation Uniformity::variationAt(Id value, uint32_t block) { return graph.variationOf(nodeAt(value, block)); }

Explanation Uniformity::explainAt(Id value, uint32_t block, Variation::View view) {
    return explain(nodeAt(value, block), view);
}

Explanation Uniformity::explain(Node start, Variation::View view) {
    Explanation explanation{.steps = {}, .origin = origins.at(graph.rootOf(start, view))};
    if (explanation.origin.kind != Explanation::Origin::Race && graph.raceOf(start) != DependenceGraph::none)
        explanation.race = origins.at(graph.raceOf(start));
    Node node = graph.causeOf(start, view);
    for (size_t steps = 0; node != DependenceGraph::none && steps < longestExplanation; ++steps) {
        const Subject& subject = subjects[node];
        const auto note = [&](Explanation::Step::Kind kind, Id inst) { explanation.steps.push_back({kind, inst}); };
        if (subject.kind == Subject::Value && module.op(module.parent(subject.part.value)) == OpLabel)
            note(Explanation::Step::Value, subject.part.value);
        if (subject.kind == Subject::Choice)
            note(Explanation::Step::Choice, module.terminator(cfg[subject.block].label));
        if (subject.kind == Subject::Leaving) note(Explanation::Step::LoopExit, subject.part.value);
        if (subject.kind == Subject::Version && subject.version.kind == LocalMemory::Version::Stored)
            note(Explanation::Step::Store,
                 memory().events()[locals()[subject.track].stores[subject.version.number]->event].inst);
        node = graph.causeOf(node, view);
    }
    return explanation;
}

/// The nodes behind `start` that split the workgroup, as far as `goesThrough` lets the search go on.
std::vector<Uniformity::Node> Uniformity::varyingInputs(Node start, const std::function<bool(Node)>& goesThrough) {
    std::vector<Node> found{start};
    std::unordered_set<Node> seen{start};
    for (size_t next = 0; next < std::min(found.size(), largestClause); ++next) {
        if (!goesThrough(found[next])) continue;
        for (const Node input : graph.inputsOf(found[next]))
            if (graph.variationOf(input).splitsWorkgroup() && seen.insert(input).second) found.push_back(input);
    }
    return found;
}

std::vector<Uniformity::Clause> Uniformity::clausesOf(uint32_t block, bool byRace) {
    const auto joinsClauses = [&](Node node) {
        if (subjects[node].kind != Subject::Value) return subjects[node].kind != Subject::Version;
        const Id value = subjects[node].part.value;
        const Op op = module.op(value);
        return module.op(module.type(value)) == OpTypeBool &&
               (op == OpPhi || op == OpSelect || op == OpLogicalAnd || op == OpLogicalOr || op == OpLogicalNot);
    };
    std::vector<Clause> clauses = varyingInputs(nodeFor({.kind = Subject::Choice, .block = block}), joinsClauses);
    std::erase_if(clauses, [&](Node node) {
        const Variation variation = graph.variationOf(node);
        return joinsClauses(node) ||
               !(byRace ? variation.dependsOnRace() : variation.splitsWorkgroup(Variation::WithoutRaces));
    });
    return clauses;
}

std::vector<Id> Uniformity::valuesIn(Clause clause) {
    std::vector<Id> values;
    for (const Node node : varyingInputs(clause, [](Node) { return true; }))
        if (subjects[node].kind == Subject::Value) values.push_back(subjects[node].part.value);
    return values;
}

Reliance Uniformity::reliance() const {
    Reliance all = relied;
    all.trustedTests = integers.trustedTests();
    return all;
}

Id Uniformity::anyWriteTo(Id read) {
    const Id target = readTarget(module, read);
    if (target == Id::None || !isCommon(spaceOf(module, target))) return Id::None;
    return writes().anyWrite(writes().prepare({read}, placeRead({read})));
}

uint32_t Uniformity::phaseOf(Id access) { return phases().numberOf(memory().eventOf(access), Space::Other); }

} // namespace muster::analysis
