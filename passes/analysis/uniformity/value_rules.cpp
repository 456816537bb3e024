// What each kind of value depends on.
#include "ir/types.hpp"
#include "passes/analysis/uniformity/assume_uniform.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"

#include <algorithm>

namespace muster::analysis {

constexpr uint32_t mostElementsApart = 16;
constexpr uint32_t mostEdgesApart = 8;

/// Invocations hold different elements of a cooperative matrix, but after a full reduction all elements are equal.
static Scope scopeOfMatrixElements(const Module& module, Id matrix) {
    using enum spv::CooperativeMatrixReduceMask;
    if (module.op(matrix) != OpCooperativeMatrixReduceNV ||
        module.literal<spv::CooperativeMatrixReduceMask>(matrix, 1) != (Row | Column))
        return Scope::Invocation;
    const auto scope = constantBits(module, view::CooperativeMatrixType{module, module.type(matrix)}.scope());
    return scope == static_cast<uint64_t>(spv::Scope::Workgroup) ? Scope::Workgroup : Scope::Subgroup;
}

/// A phi's block may end by testing a flag that was set on the same edges, as where an inlined call has returned early.
/// Beyond that test only some of the phi's values can have arrived. This gives the successor that the use lies behind,
/// or `none`.
uint32_t Uniformity::flagSuccessor(Id phi, uint32_t block, uint32_t from) const {
    const uint32_t home = cfg.blockOf(phi);
    const Id flag = branches.conditionOf(home);
    if (module.op(flag) != OpPhi || module.parent(flag) != cfg[home].label || cfg[home].isLoopHeader() ||
        cfg.successors(home).size() != 2)
        return Cfg::none;
    if (from == home) return block;
    for (const uint32_t successor : cfg.successors(home))
        if (successor > home && cfg.dominates(successor, from != Cfg::none ? from : block) &&
            branches.arrivalsAt(successor).size() == 1)
            return successor;
    return Cfg::none;
}

/// The entries of a phi that the tests on the way to a use rule out:
///
///     if (valid) n = load();                    for (i = 0; …; ++i) {
///     …                                             if (i > 0) use(last);    // not the value from before the loop
///     if (valid) use(n);    // only the load        last = …; }
///
/// What both tests compute with dominates the phi, which dominates the use. So it can't have been made anew between
/// them.
uint8_t Uniformity::excludedEdges(Id value, uint32_t block, uint32_t from) {
    const view::Phi phi{module, value};
    const uint32_t home = cfg.blockOf(value);
    if (phi.size() > mostEdgesApart || home == Cfg::none || (from == Cfg::none && block == home)) return 0;
    const auto known = from != Cfg::none ? branches.guards(from, block) : branches.guards(block);
    uint8_t excluded = 0;
    for (uint32_t i = 0; i < phi.size() && !known.empty(); ++i) {
        const uint32_t source = cfg.number(phi.block(i));
        if (source >= home || !cfg[source].reachable) continue;
        bool isExcluded = false;
        if (!cfg[home].isLoopHeader()) {
            for (const Branches::Guard& taken : branches.guards(source, home, cfg[home].dominator))
                for (const Branches::Guard& guard : known) isExcluded = isExcluded || integers.contradict(taken, guard);
        } else if (!isConstant(module, phi.value(i))) {
            for (const Branches::Guard& guard : known)
                isExcluded = isExcluded || (guard.block >= home && integers.failsInFirstTurn(guard, home));
        }
        if (isExcluded) excluded |= static_cast<uint8_t>(1U << i);
    }
    return excluded;
}

/// A use in `block`; by one of its phis if `from` names the edge.
void Uniformity::use(Node user, Part part, uint32_t block, uint32_t from) {
    const Op op = module.op(part.value);
    if (module.op(module.parent(part.value)) != OpLabel) {
        if (part.value == Id::None || op == OpUndef || op == OpConstantComposite ||
            has(factsOf(op), Fact::SpecConstant))
            graph.depend(user, nodeFor({Subject::Value, op == OpUndef ? Part{part.value} : part}));
        return;
    }
    if (isVariable(op)) return;
    Subject used{Subject::Value, part};
    if (op == OpPhi) {
        used.block = flagSuccessor(part.value, block, from);
        used.excludedEdges = excludedEdges(part.value, block, from);
    }
    graph.depend(user, nodeFor(used));

    uint32_t loop = cfg[cfg.blockOf(part.value)].loop;
    for (; loop != Cfg::none && !cfg.contains(loop, block); loop = cfg.outerLoop(loop))
        if (!isInvariant(part, loop)) graph.depend(user, nodeFor({Subject::Leaving, {part.value}, loop}));
}

void Uniformity::useOperands(Node user, Id inst, uint32_t first) {
    for (uint32_t i = first; i < module.count(inst); ++i)
        if (module.isIdAt(inst, i)) use(user, {module.arg(inst, i)}, cfg.blockOf(inst));
}

void Uniformity::useSyncDependences(Node user, uint32_t join, std::span<const Branches::Arrival> arrivals) {
    for (const uint32_t block : branches.syncDependences(join, arrivals))
        graph.depend(user, nodeFor({.kind = Subject::Choice, .block = block}));
}

void Uniformity::useSymbols(Node user, std::span<const uint32_t> symbols, uint32_t block) {
    for (const uint32_t symbol : symbols) {
        for (const uint32_t factor : std::vector(integers[symbol].factors)) {
            const uint32_t loop = integers[factor].block;
            switch (integers[factor].kind) {
            case Symbol::Kind::WorkgroupId: raise(user, Scope::Workgroup); break;
            case Symbol::Kind::LocalId: raise(user, Scope::Invocation); break;
            case Symbol::Kind::Value: use(user, integers[factor].part, block); break;
            case Symbol::Kind::Iteration:
                for (uint32_t left = loop; left != Cfg::none && !cfg.contains(left, block); left = cfg.outerLoop(left))
                    graph.depend(user, nodeFor({.kind = Subject::LoopExit, .block = left}));
                [[fallthrough]];
            default: raise(user, Scope::Dispatch);
            }
        }
    }
}

void Uniformity::expand(Node node) {
    const Subject subject = subjects[node];
    switch (subject.kind) {
    case Subject::Helper: return;
    case Subject::Value: return expandValue(node, subject);
    case Subject::Version: return expandVersion(node, subject);
    case Subject::Choice:
        if (const Id condition = branches.conditionOf(subject.block); condition != Id::None)
            use(node, {condition}, subject.block);
        return;
    case Subject::Leaving: return graph.depend(node, nodeFor({.kind = Subject::LoopExit, .block = subject.block}));
    case Subject::LoopExit:
        return useSyncDependences(node, cfg[subject.block].merge, branches.arrivalsAt(cfg[subject.block].merge));
    case Subject::Join: {
        std::vector<Branches::Arrival> arrivals = branches.arrivalsAt(subject.block);
        for (Branches::Arrival& arrival : arrivals) arrival.outcome = arrival.from;
        return useSyncDependences(node, subject.block, arrivals);
    }
    }
}

/// Asks about each element of a small composite, since some of what it is made from may not be in it.
bool Uniformity::expandElements(Node node, Part part) {
    const uint32_t count = part.path == Path::Whole ? elementCount(module, module.type(part.value)) : 0;
    if (count == 0 || count > mostElementsApart) return false;
    for (uint32_t i = 0; i < count; ++i)
        graph.depend(node, nodeFor({Subject::Value, {part.value, parts.prepend(i, Path::Whole)}}));
    return true;
}

void Uniformity::expandValue(Node node, const Subject& subject) {
    const Part part = subject.part;
    const Id value = part.value;
    const Op op = module.op(value);
    const Fact facts = factsOf(module, value);
    const bool isLocal = module.op(module.parent(value)) == OpLabel;
    const uint32_t block = isLocal ? cfg.blockOf(value) : 0;
    if (isTakenAsUniform && isTakenAsUniform(value)) return raise(node, Scope::Dispatch);
    if (value == Id::None || op == OpUndef) return vary(node, Scope::Invocation, {Explanation::Origin::Uninitialized});
    if (block == Cfg::none || !cfg[block].reachable || isVariable(op)) return;
    if (isLocal && isCooperativeMatrixType(module, module.type(value)))
        return vary(node, scopeOfMatrixElements(module, value), {.inst = value});
    if (const Part source = parts.step(part); source != part) return use(node, source, block);

    if (!isLocal) {
        if (op == OpConstantComposite)
            module.forEachArg(value, [&](Id element) { use(node, {element}, block); });
        else if (has(facts, Fact::SpecConstant))
            raise(node, Scope::Dispatch);
        else if (op == OpFunctionParameter)
            vary(node, Scope::Invocation, {.inst = value});
    } else if (op == OpPhi) {
        expandPhi(node, subject);
    } else if (has(facts, Fact::Subgroup)) {
        expandSubgroupOperation(node, part);
    } else if (isPlainRead(value, subject.aspect.bits)) {
        expandRead(node, part, subject.aspect);
    } else if (const GLSLstd450 glsl = glslOpcode(module, value); glsl == GLSLstd450Modf || glsl == GLSLstd450Frexp) {
        use(node, {view::ExtInst{module, value}.argument(0), part.path}, block);
    } else if (!isPure(facts)) {
        vary(node, Scope::Invocation, {.inst = value});
    } else if (has(facts, Fact::ElementWise) ||
               (op == OpBitcast && !involvesIdVector(module, value) &&
                componentCount(module, module.type(value)) ==
                    componentCount(module, module.type(view::Unary{module, value}.operand())))) {
        expandElementWise(node, part);
    } else if ((op != OpCompositeInsert && op != OpVectorShuffle && op != OpVectorInsertDynamic) ||
               !expandElements(node, part)) {
        if (op == OpArrayLength || op == OpCooperativeMatrixLengthKHR || op == OpCooperativeMatrixLengthNV)
            raise(node, Scope::Dispatch);
        useOperands(node, value);
    }
}

/// Equal for parts that are certainly equal, as two loads of one push constant are.
uint64_t Uniformity::outcomeOf(Part part) {
    part = parts.resolve(part);
    const view::Load load{module, part.value};
    if (!load || spaceOf(module, load.pointer()) != Space::Constant) return part.key();
    // The keys of parts start above 32 bits, and 1 and 2 are taken by true and false.
    const Sum sum = integers.sumOf(part);
    return sum.addends().size() == 1 ? 3 + uint64_t{sum.addends()[0].symbol} : part.key();
}

void Uniformity::expandPhi(Node node, const Subject& subject) {
    const Part part = subject.part;
    const uint32_t successor = subject.block;
    const uint32_t block = cfg.blockOf(part.value);
    if (const Part same = parts.resolve(part); same != part) return use(node, same, block);
    if (cfg[block].isLoopHeader()) raise(node, Scope::Dispatch);
    const bool isFlag = module.op(module.type(part.value)) == OpTypeBool;
    std::vector<Branches::Arrival> arrivals;
    bool hasChoice = false;
    const view::Phi phi{module, part.value};
    for (uint32_t i = 0; i < phi.size(); ++i) {
        const uint32_t from = cfg.number(phi.block(i));
        if (from == Cfg::none || !cfg[from].reachable || isDeadBackEdge(module, cfg, from, block)) continue;
        if (i < mostEdgesApart && (subject.excludedEdges >> i & 1) != 0) continue;
        if (successor != Cfg::none)
            if (const auto shortcut = branches.shortcut(from, block); shortcut && shortcut->target != successor)
                continue;
        const Part incoming{phi.value(i), part.path};
        const auto truth = isFlag ? branches.truthOn(incoming.value, from, block) : std::nullopt;
        if (!truth) use(node, incoming, block, from);
        if (from >= block) continue;
        arrivals.push_back({from, truth ? uint64_t{*truth ? 1U : 2U} : outcomeOf(incoming)});
        hasChoice |= arrivals.back().outcome != arrivals.front().outcome;
    }
    if (!hasChoice) return;
    // All the phis of an ordinary join depend on the same branches.
    if (phi.size() == 2)
        graph.depend(node, nodeFor({.kind = Subject::Join, .block = block}));
    else
        useSyncDependences(node, block, arrivals);
}

/// Whether it is a local id plus what is certainly the same for the workgroup. No data can make that uniform.
bool Uniformity::contradictsAssertion(Part asserted) {
    bool hasLocalId = false;
    for (const Sum sum = integers.sumOf(asserted); const Addend& addend : sum.addends()) {
        const Symbol::Kind kind = integers[addend.symbol].kind;
        if (kind == Symbol::Kind::Value || kind == Symbol::Kind::Product) return false;
        hasLocalId |= kind == Symbol::Kind::LocalId && addend.factor % wordValues != 0;
    }
    return hasLocalId && workgroup.invocations() != 0;
}

void Uniformity::expandElementWise(Node node, Part part) {
    const Id inst = part.value;
    const uint32_t block = cfg.blockOf(inst);
    const auto useParts = [&](Node user) {
        module.forEachArg(inst, [&](Id arg) { use(user, parts.operand(part, arg), block); });
    };
    if (const Id asserted = assertedValue(module, inst); asserted != Id::None) {
        if (contradictsAssertion({asserted, part.path})) return use(node, {asserted, part.path}, block);
        const Node plain = add({});
        use(plain, {asserted, part.path}, block);
        relied.assertions.push_back(inst);
        return graph.depend(node, bounded(plain, Scope::Workgroup));
    }
    if (const view::Select select{module, inst}) {
        const Part chosen{select.ifTrue(), part.path};
        if (parts.resolve(chosen) == parts.resolve({select.ifFalse(), part.path})) return use(node, chosen, block);
    }
    const view::Binary operation{module, inst};
    if (operation.op() == OpIMul &&
        (splatBits(module, operation.left()) == 0 || splatBits(module, operation.right()) == 0))
        return;
    const bool isOfIntegers = module.op(scalarType(module, module.type(operation.left()))) == OpTypeInt;
    if (!workgroup.exists) return useParts(node);
    if (isOfIntegers && expandElements(node, part)) return;
    if (const auto aspect = aspectOfRead(part)) {
        const Node whole = node;
        node = add({});
        graph.depend(whole, graph.addMeet(node, *aspect));
    }
    if (!isOfIntegers) return useParts(node);
    const auto support = integers.supportOf(part);
    const auto isLocalId = [&](uint32_t symbol) { return integers[symbol].kind == Symbol::Kind::LocalId; };
    if (!support || std::any_of(support->begin(), support->end(), isLocalId)) return useParts(node);
    const Node plain = add({});
    const Node decided = add({});
    useParts(plain);
    useSymbols(decided, *support, block);
    graph.depend(node, graph.addMeet(plain, decided));
}

/// Whether the ids alone show that a shuffle or a broadcast names an invocation past the end of the subgroup.
bool Uniformity::readsMissingInvocation(Id inst) {
    const view::SubgroupOp operation{module, inst};
    const Op op = operation.op();
    if (op != OpGroupNonUniformShuffle && op != OpGroupNonUniformShuffleXor && op != OpGroupNonUniformBroadcast &&
        op != OpSubgroupReadInvocationKHR)
        return false;
    Range present{0, (workgroup.subgroupSize != 0 ? workgroup.subgroupSize : largestSubgroup) - 1};
    if (workgroup.invocations() != 0) present.high = std::min<int64_t>(present.high, workgroup.invocations() - 1);
    const Sum named = integers.sumAt({operation.selector()}, cfg.blockOf(inst));
    Range range = Range::just(named.constant);
    for (const Addend& addend : named.addends()) {
        const Symbol& symbol = integers[addend.symbol];
        const bool isLane = symbol.builtIn == spv::BuiltIn::SubgroupLocalInvocationId;
        if (!isLane && (symbol.kind != Symbol::Kind::LocalId || workgroup.invocations() == 0)) return false;
        range = range + (isLane ? present : symbol.range) * Range::just(addend.factor);
    }
    return !intersect(range, named.range).isWithin(present);
}

void Uniformity::expandSubgroupOperation(Node node, Part part) {
    const Id inst = part.value;
    const view::SubgroupOp operation{module, inst};
    const Fact facts = factsOf(operation.op());
    const uint32_t block = cfg.blockOf(inst);
    if (operation.operation() != spv::GroupOperation::Reduce || !has(facts, Fact::Agreed | Fact::Idempotent) ||
        readsMissingInvocation(inst))
        return vary(node, Scope::Invocation, {.inst = inst});

    const Node operands = add({});
    if (!has(facts, Fact::Idempotent))
        raise(operands, Scope::Invocation);
    else if (has(facts, Fact::Permutes))
        use(operands, {operation.value(), part.path}, block);
    else
        useOperands(operands, inst);
    if (!has(facts, Fact::Agreed) && operation.op() != OpGroupNonUniformShuffle) return graph.depend(node, operands);

    const Node together = add({});
    vary(together, scopeOfSubgroup(block), {.inst = inst});
    if (operation.op() == OpGroupNonUniformShuffle) use(together, {operation.selector()}, block);
    // Those that fall through to one case of a switch run it apart, and may still all come out with its value.
    for (uint32_t outer = cfg[block].breakable; outer != Cfg::none; outer = cfg[outer].breakable)
        if (!cfg[outer].isLoopHeader()) graph.depend(together, nodeFor({.kind = Subject::Choice, .block = outer}));
    graph.depend(node, graph.addMeet(together, operands));
}

} // namespace muster::analysis
