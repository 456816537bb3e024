// What each kind of value depends on.
#include "ir/types.hpp"
#include "passes/analysis/uniformity/assume_uniform.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"

namespace muster::analysis {

constexpr size_t invarianceBudget = 64;
constexpr uint32_t mostElementsApart = 16;

/// Invocations hold different elements of a cooperative matrix, but after a full reduction all elements are equal.
static Scope scopeOfMatrixElements(const Module& module, Id matrix) {
    using enum spv::CooperativeMatrixReduceMask;
    if (module.op(matrix) != OpCooperativeMatrixReduceNV ||
        module.literal<spv::CooperativeMatrixReduceMask>(matrix, 1) != (Row | Column))
        return Scope::Invocation;
    const auto scope = constantBits(module, module.arg(module.type(matrix), 1));
    return scope == static_cast<uint64_t>(spv::Scope::Workgroup) ? Scope::Workgroup : Scope::Subgroup;
}

/// If a phi's block ends by testing a flag, and the use lies one way on from there: that way's first block.
uint32_t Uniformity::flagSuccessor(Id phi, uint32_t block, uint32_t from) const {
    const uint32_t home = cfg.blockOf(phi);
    const Id flag = branches.conditionOf(home);
    if (module.op(flag) != OpPhi || module.parent(flag) != cfg[home].label || cfg[home].isLoopHeader() ||
        cfg.successors(home).size() != 2)
        return Cfg::none;
    if (from == home) return block;
    for (const uint32_t way : cfg.successors(home))
        if (way > home && cfg.dominates(way, from != Cfg::none ? from : block) && branches.arrivalsAt(way).size() == 1)
            return way;
    return Cfg::none;
}

bool Uniformity::isInvariant(Part part, uint32_t loop) {
    std::vector<Part> pending{part};
    for (size_t next = 0; next < pending.size(); ++next) {
        const Part each = parts.resolve(pending[next]);
        if (module.op(module.parent(each.value)) != OpLabel || !cfg.contains(loop, cfg.blockOf(each.value))) continue;
        const Fact facts = factsOf(module, each.value);
        const Space space = module.op(each.value) == OpLoad ? spaceOf(module, module.arg(each.value, 0)) : Space::Other;
        const bool readsConstant = space == Space::Input || space == Space::Constant ||
                                   (space == Space::Buffer && anyWriteTo(each.value) == Id::None);
        if ((!isPure(facts) && !readsConstant) || pending.size() > invarianceBudget) return false;
        module.forEachArg(each.value, [&](Id arg) {
            pending.push_back(has(facts, Fact::ElementWise) ? parts.operand(each, arg) : Part{arg});
        });
    }
    return true;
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
    const uint32_t way = op == OpPhi ? flagSuccessor(part.value, block, from) : Cfg::none;
    graph.depend(user, nodeFor({Subject::Value, part, way}), from != Cfg::none && from >= block);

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
    case Subject::Value: return expandValue(node, subject.part, subject.block);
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

void Uniformity::expandValue(Node node, Part part, uint32_t way) {
    const Id value = part.value;
    const Op op = module.op(value);
    const Fact facts = factsOf(module, value);
    const bool isLocal = module.op(module.parent(value)) == OpLabel;
    const uint32_t block = isLocal ? cfg.blockOf(value) : 0;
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
        expandPhi(node, part, way);
    } else if (has(facts, Fact::Subgroup)) {
        expandSubgroupOperation(node, part);
    } else if (op == OpAtomicLoad || ((facts == Fact::Reads) && readTarget(module, value) != Id::None)) {
        expandRead(node, part);
    } else if (const GLSLstd450 glsl = glslOpcode(module, value); glsl == GLSLstd450Modf || glsl == GLSLstd450Frexp) {
        use(node, {module.arg(value, 2), part.path}, block);
    } else if (!isPure(facts)) {
        vary(node, Scope::Invocation, {.inst = value});
    } else if (has(facts, Fact::ElementWise) || (op == OpBitcast && !involvesIdVector(module, value) &&
                                                 componentCount(module, module.type(value)) ==
                                                     componentCount(module, module.type(module.arg(value, 0))))) {
        expandElementWise(node, part);
    } else if ((op != OpCompositeInsert && op != OpVectorShuffle) || !expandElements(node, part)) {
        if (op == OpArrayLength || op == OpCooperativeMatrixLengthKHR || op == OpCooperativeMatrixLengthNV)
            raise(node, Scope::Dispatch);
        useOperands(node, value);
    }
}

/// Equal for parts that are certainly equal, as two loads of one push constant are.
uint64_t Uniformity::outcomeOf(Part part) {
    part = parts.resolve(part);
    if (module.op(part.value) != OpLoad || spaceOf(module, module.arg(part.value, 0)) != Space::Constant)
        return part.key();
    // The keys of parts start above 32 bits, and 1 and 2 are taken by true and false.
    const Sum sum = integers.sumOf(part);
    return sum.terms().size() == 1 ? 3 + uint64_t{sum.terms()[0].symbol} : part.key();
}

void Uniformity::expandPhi(Node node, Part part, uint32_t way) {
    const uint32_t block = cfg.blockOf(part.value);
    if (const Part same = parts.resolve(part); same != part) return use(node, same, block);
    if (cfg[block].isLoopHeader()) raise(node, Scope::Dispatch);
    const bool isFlag = module.op(module.type(part.value)) == OpTypeBool;
    std::vector<Branches::Arrival> arrivals;
    bool hasChoice = false;
    for (uint32_t i = 0; i < module.count(part.value); i += 2) {
        const uint32_t from = cfg.number(module.arg(part.value, i + 1));
        if (from == Cfg::none || !cfg[from].reachable || isDeadBackEdge(module, cfg, from, block)) continue;
        if (way != Cfg::none)
            if (const auto shortcut = branches.shortcut(from, block); shortcut && shortcut->target != way) continue;
        const Part incoming{module.arg(part.value, i), part.path};
        const auto truth = isFlag ? branches.truthOn(incoming.value, from, block) : std::nullopt;
        if (!truth) use(node, incoming, block, from);
        if (from >= block) continue;
        arrivals.push_back({from, truth ? uint64_t{*truth ? 1U : 2U} : outcomeOf(incoming)});
        hasChoice |= arrivals.back().outcome != arrivals.front().outcome;
    }
    if (!hasChoice) return;
    // All the phis of an ordinary join have the same choosers.
    if (module.count(part.value) == 4)
        graph.depend(node, nodeFor({.kind = Subject::Join, .block = block}));
    else
        useSyncDependences(node, block, arrivals);
}

void Uniformity::expandElementWise(Node node, Part part) {
    const Id inst = part.value;
    const uint32_t block = cfg.blockOf(inst);
    const auto useParts = [&](Node user) {
        module.forEachArg(inst, [&](Id arg) { use(user, parts.operand(part, arg), block); });
    };
    if (const Id asserted = assertedValue(module, inst); asserted != Id::None) {
        const Node plain = add({});
        use(plain, {asserted, part.path}, block);
        relied.assertions.push_back(inst);
        return graph.depend(node, bounded(plain, Scope::Workgroup));
    }
    if (module.op(inst) == OpSelect) {
        const Part chosen{module.arg(inst, 1), part.path};
        if (parts.resolve(chosen) == parts.resolve({module.arg(inst, 2), part.path})) return use(node, chosen, block);
    }
    if (module.op(inst) == OpIMul &&
        (splatBits(module, module.arg(inst, 0)) == 0 || splatBits(module, module.arg(inst, 1)) == 0))
        return;
    const bool isOfIntegers = module.op(scalarType(module, module.type(module.arg(inst, 0)))) == OpTypeInt;
    if (!isOfIntegers || !workgroup.exists) return useParts(node);
    if (expandElements(node, part)) return;
    const auto support = integers.supportOf(part);
    const auto isLocalId = [&](uint32_t symbol) { return integers[symbol].kind == Symbol::Kind::LocalId; };
    if (!support || std::any_of(support->begin(), support->end(), isLocalId)) return useParts(node);
    const Node plain = add({});
    const Node decided = add({});
    useParts(plain);
    useSymbols(decided, *support, block);
    graph.depend(node, graph.addMeet(plain, decided));
}

void Uniformity::expandSubgroupOperation(Node node, Part part) {
    const Id inst = part.value;
    const Fact facts = factsOf(module.op(inst));
    const uint32_t block = cfg.blockOf(inst);
    if (isPartial(module, inst) || !has(facts, Fact::Agreed | Fact::Idempotent))
        return vary(node, Scope::Invocation, {.inst = inst});

    const Node operands = add({});
    if (!has(facts, Fact::Idempotent))
        raise(operands, Scope::Invocation);
    else if (has(facts, Fact::Permutes))
        use(operands, {module.arg(inst, 1), part.path}, block);
    else
        useOperands(operands, inst);
    if (!has(facts, Fact::Agreed) && module.op(inst) != OpGroupNonUniformShuffle) return graph.depend(node, operands);

    const Node together = add({});
    vary(together, Scope::Subgroup, {.inst = inst});
    if (module.op(inst) == OpGroupNonUniformShuffle) use(together, {module.arg(inst, 2)}, block);
    // Those that fall through to one case of a switch run it apart, and may still all come out with its value.
    for (uint32_t outer = cfg[block].breakable; outer != Cfg::none; outer = cfg[outer].breakable)
        if (!cfg[outer].isLoopHeader()) graph.depend(together, nodeFor({.kind = Subject::Choice, .block = outer}));
    graph.depend(node, graph.addMeet(together, operands));
}

} // namespace muster::analysis
