#include "passes/analysis/uniformity/uniformity.hpp"

#include "passes/analysis/control/reconvergence.hpp"

namespace muster::analysis {

constexpr size_t longestExplanation = 256;

Uniformity::Uniformity(const Module& source, const Cfg& controlFlow, const Workgroup& shape)
    : parts(source), branches(source, controlFlow), integers(source, controlFlow, shape, parts, branches),
      module(source), cfg(controlFlow), workgroup(shape) {
    const uint64_t invocations = workgroup.invocations();
    const bool isPatch = workgroup.model == spv::ExecutionModel::TessellationControl;
    if (invocations != 0 && invocations <= workgroup.subgroupSize && !isPatch) workgroupSpans = Scope::Subgroup;
    if (invocations == 1) workgroupSpans = Scope::Invocation;
}

Memory& Uniformity::memory() { return lazyMemory ? *lazyMemory : lazyMemory.emplace(module, cfg, parts); }

Phases& Uniformity::phases() {
    return lazyPhases ? *lazyPhases : lazyPhases.emplace(module, cfg, workgroup, branches, memory());
}

Writes& Uniformity::writes() {
    return lazyWrites ? *lazyWrites : lazyWrites.emplace(module, cfg, integers, memory(), phases());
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
    if (subject.kind == Subject::Value && subject.part.path == Path::Whole && subject.block == Cfg::none) {
        node = &wholeValues[subject.part.value];
    } else {
        const bool isVersion = subject.kind == Subject::Version;
        const std::pair key{isVersion ? uint64_t{subject.track} << 32 | subject.version.number : subject.part.key(),
                            uint64_t{subject.block} << 16 | subject.version.kind << 8 | subject.kind};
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
    const Reconvergence reconvergence(module, cfg);
    std::vector<Split> splits;
    for (uint32_t each = 0; each < cfg.size(); ++each)
        if (branches.conditionOf(each) != Id::None)
            splits.push_back({variationOfBranch(each).scope(), reconvergence.splitAt(each).end, each});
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
    const Node start = nodeFor({.kind = Subject::Choice, .block = block});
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

Id Uniformity::anyWriteTo(Id read) {
    const Id target = readTarget(module, read);
    if (target == Id::None || !isCommon(spaceOf(module, target))) return Id::None;
    return writes().anyWrite(memory().eventOf(read), placeRead({read}));
}

uint32_t Uniformity::phaseOf(Id access) { return phases().numberOf(memory().eventOf(access), Space::Other); }

} // namespace muster::analysis
