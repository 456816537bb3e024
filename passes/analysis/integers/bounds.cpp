#include "passes/analysis/integers/bounds.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace muster::analysis {
namespace {

constexpr int widenings = 8;
constexpr uint32_t conditionDepth = 10;
constexpr uint32_t searchSteps = 64;
constexpr Range nothing = Range::nothing();

bool isExtendedOp(const Term& term, GLSLstd450 op) { return term.op == OpExtInst && term.bits == op; }

} // namespace

Bounds::Bounds(const Module& source, const Cfg& graph, Terms& numbered, const Workgroup* workgroup, Integers* sums)
    : module(source), cfg(graph), terms(numbered), integers(sums), trail(1), cases(graph.size(), nothing) {
    if (workgroup != nullptr) {
        groupSize = workgroup->size;
        specializedSize = workgroup->specialized;
    }
    findFlows();
}

void Bounds::findFlows() {
    flowStart.assign(cfg.size() + 1, 0);
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        phiStart.push_back(static_cast<uint32_t>(phis.size()));
        if (!cfg[block].reachable) continue;
        findCases(block);
        for (const Id inst : module.phis(cfg[block].label)) {
            const view::Phi phi{module, inst};
            for (uint32_t lane = 0; lane < componentCount(module, phi.type()); ++lane) {
                const TermId term = terms.of(inst, lane);
                if (terms[term].op != OpPhi) break;
                for (uint32_t i = 0; i < phi.size(); ++i) {
                    const uint32_t from = cfg.number(phi.block(i));
                    if (from == Cfg::none || !cfg[from].reachable) continue;
                    flows.push_back({from, block, static_cast<uint32_t>(phis.size()), terms.of(phi.value(i), lane)});
                    ++flowStart[from + 1];
                }
                phis.push_back({term, block});
                if (terms[term].isFloat && cfg[block].isLoopHeader()) phis.back().allowed = {};
            }
        }
    }
    phiStart.push_back(static_cast<uint32_t>(phis.size()));
    std::partial_sum(flowStart.begin(), flowStart.end(), flowStart.begin());
    std::sort(flows.begin(), flows.end(),
              [](const Flow& a, const Flow& b) { return std::pair(a.from, a.to) < std::pair(b.from, b.to); });
}

void Bounds::findCases(uint32_t block) {
    const view::Switch branch{module, module.terminator(cfg[block].label)};
    if (!branch) return;
    const uint32_t width = bitWidth(module, module.type(branch.selector()));
    for (uint32_t i = 0; i < branch.caseCount(); ++i) {
        Range& selectors = cases[cfg.number(branch.caseTarget(i))];
        selectors = join(selectors, Range::just(signExtend(branch.caseValue(i), width)), 64);
    }
    cases[cfg.number(branch.defaultTarget())] = everything(width);
}

void Bounds::visitBlocks(const std::function<void(uint32_t, bool)>& visit) {
    const auto isInLoop = [&](const Phi& phi) { return cfg[phi.block].isLoopHeader(); };
    if (std::any_of(phis.begin(), phis.end(), isInLoop)) {
        int round = 0;
        do sweep({});
        while (widenLoops(++round > widenings));
        for (Phi& phi : phis) phi.allowed = phi.returning;
    }
    sweep(visit);
}

bool Bounds::widenLoops(bool giveUp) {
    bool changed = false;
    for (Phi& phi : phis) {
        const uint32_t width = wrapWidth(terms[phi.term]);
        if (phi.returning.isEmpty() || join(phi.assumed, phi.returning, width) == phi.assumed) continue;
        phi.allowed = widen(phi.assumed, phi.returning, width);
        changed = true;
    }
    if (changed && giveUp) {
        for (Phi& phi : phis)
            if (cfg[phi.block].isLoopHeader()) phi.allowed = everything(wrapWidth(terms[phi.term]));
    }
    return changed;
}

void Bounds::sweep(const std::function<void(uint32_t, bool)>& visit) {
    for (Phi& phi : phis) phi.entering = phi.returning = nothing;
    mayRun.assign(cfg.size(), 0);
    mayRun[0] = 1;
    struct Visit {
        uint32_t block;
        size_t trailSize;
    };
    std::vector<Visit> open;
    for (const uint32_t block : cfg.dominatorOrder()) {
        if (!cfg[block].reachable) continue;
        for (; !open.empty() && !cfg.dominates(open.back().block, block); open.pop_back())
            forgetAfter(open.back().trailSize);
        open.push_back({block, trail.size()});
        const bool runs = mayRun[block] != 0 && enter(block);
        if (visit) visit(block, runs);
        if (runs) leave(block);
    }
    forgetAfter(1);
}

bool Bounds::enter(uint32_t block) {
    const auto sources = cfg.predecessors(block);
    const auto isWayIn = [&](uint32_t source) { return source < block && cfg[source].reachable; };
    const bool hasOneWayIn = std::count_if(sources.begin(), sources.end(), isWayIn) == 1;
    if (hasOneWayIn && !assumeEdge(cfg[block].dominator, block)) return false;
    for (uint32_t i = phiStart[block]; i < phiStart[block + 1]; ++i) {
        Phi& phi = phis[i];
        phi.assumed = join(phi.allowed, phi.entering, wrapWidth(terms[phi.term]));
        narrow(phi.term, phi.assumed);
    }
    for (size_t i = 0; i < terms.computedIn(block).size(); ++i) {
        const TermId term = terms.computedIn(block)[i];
        narrow(term, compute(term, 0));
    }
    return true;
}

void Bounds::leave(uint32_t block) {
    const auto first = flows.begin() + flowStart[block];
    const auto last = flows.begin() + flowStart[block + 1];
    for (const uint32_t target : cfg.successors(block)) {
        auto flow = std::partition_point(first, last, [&](const Flow& each) { return each.to < target; });
        const size_t size = trail.size();
        // Where no phi waits, `enter` is soon enough to find that an edge is never taken.
        if (flow == last || flow->to != target || assumeEdge(block, target)) {
            mayRun[target] = 1;
            for (; flow != last && flow->to == target; ++flow) {
                Phi& phi = phis[flow->phi];
                Range& values = target <= block ? phi.returning : phi.entering;
                values = join(values, refreshed(flow->value, 1), wrapWidth(terms[phi.term]));
            }
        }
        forgetAfter(size);
    }
}

/// False, like all that follow, if what is known rules it out.
bool Bounds::assumeEdge(uint32_t from, uint32_t to) {
    if (cfg.successors(from).size() < 2) return true;
    const view::Choice choice{module, module.terminator(cfg[from].label)};
    const view::BranchConditional branch{module, choice.id};
    const TermId selector = terms.of(choice.selector());
    const bool isPossible =
        branch ? assume(selector, branch.trueTarget() == cfg[to].label, conditionDepth) : narrow(selector, cases[to]);
    // If what follows a loop waited for its counter to widen, each loop in a row would need sweeps of its own.
    return isPossible || (cfg[from].loop != Cfg::none && !cfg.contains(cfg[from].loop, to));
}

bool Bounds::assume(TermId condition, bool truth, uint32_t depth) {
    const int64_t bit = truth ? 1 : 0;
    if (!narrow(condition, {bit, bit})) return false;
    if (depth-- == 0) return true;
    const Term term = terms[condition];
    const auto [a, b, c] = term.operands;
    switch (term.op) {
    case OpLogicalNot: return assume(a, !truth, depth);
    case OpLogicalAnd: return !truth || (assume(a, true, depth) && assume(b, true, depth));
    case OpLogicalOr: return truth || (assume(a, false, depth) && assume(b, false, depth));
    case OpPhi:
    case OpSelect: return a == 0 || assumeChoice(term, truth, depth);
    case OpULessThan:
    case OpSLessThan: return assumeLess(truth ? a : b, truth ? b : a, truth, term.op == OpSLessThan);
    case OpIEqual:
        return truth ? narrow(a, known(b)) && narrow(b, known(a)) : assumeUnequal(a, b) && assumeUnequal(b, a);
    default: assumeFloatOrder(term, truth); return true;
    }
}

// `&&` and `||` with a branch: if one arm can't give this result, the other was taken.
bool Bounds::assumeChoice(const Term& choice, bool truth, uint32_t depth) {
    const TermId condition = choice.operands[0];
    for (const bool taken : {true, false}) {
        const TermId other = choice.operands[taken ? 2 : 1];
        const bool isNegation = terms[condition].op == OpLogicalNot && terms[condition].operands[0] == other;
        const bool isRuledOut = (terms[other].op == OpConstant && (terms[other].bits != 0) != truth) ||
                                (other == condition && taken == truth) || (isNegation && taken != truth);
        if (isRuledOut) return assume(condition, taken, depth) && assume(choice.operands[taken ? 1 : 2], truth, depth);
    }
    return true;
}

bool Bounds::assumeLess(TermId a, TermId b, bool isStrict, bool isSigned) {
    const uint32_t width = wrapWidth(terms[a]);
    const Range x = withSign(known(a), width, isSigned);
    const Range y = withSign(known(b), width, isSigned);
    const int64_t gap = isStrict ? 1 : 0;
    if (y.high != INT64_MAX && (x.low > y.high || (isStrict && x.low == y.high))) return false;
    if (isSigned || y.high != INT64_MAX) {
        if (!narrow(a, {x.low, y.high - gap})) return false;
        if (x.low != INT64_MAX && !narrow(b, {x.low + gap, y.high})) return false;
    }
    trail.push_back({a, latest[a], known(a), b, isStrict, isSigned});
    latest[a] = static_cast<uint32_t>(trail.size() - 1);
    return true;
}

bool Bounds::assumeUnequal(TermId a, TermId b) {
    const Range other = known(b);
    const uint32_t width = wrapWidth(terms[a]);
    if (!other.isSingle()) return true;
    if (width < 64) return narrow(a, {other.low + 1, other.low + everything(width).high});
    return known(a).low != other.low || other.low == INT64_MAX || narrow(a, {other.low + 1, INT64_MAX});
}

// A comparison with NaN says nothing about its other side, so only those with constants count.
void Bounds::assumeFloatOrder(const Term& comparison, bool truth) {
    const Op op = comparison.op;
    const bool isLess = op == OpFOrdLessThan || op == OpFOrdLessThanEqual;
    if (!isLess && op != OpFOrdGreaterThan && op != OpFOrdGreaterThanEqual) return;
    const TermId lower = comparison.operands[isLess == truth ? 0 : 1];
    const TermId upper = comparison.operands[isLess == truth ? 1 : 0];
    const int64_t gap = (op == OpFOrdLessThan || op == OpFOrdGreaterThan) == truth ? 1 : 0;
    if (terms[lower].width == 0) return;
    if (terms[lower].op == OpConstant) narrow(upper, {known(lower).low + gap, INT64_MAX});
    if (terms[upper].op == OpConstant) narrow(lower, {INT64_MIN, known(upper).high - gap});
}

bool Bounds::narrow(TermId term, Range values) {
    const Range before = known(term);
    const Range after = meet(before, values, wrapWidth(terms[term]));
    if (after.isEmpty()) return terms[term].isFloat; // It may yet be NaN.
    if (after == before) return true;
    trail.push_back({term, latest[term], after});
    latest[term] = static_cast<uint32_t>(trail.size() - 1);
    return true;
}

void Bounds::forgetAfter(size_t size) {
    for (; trail.size() > size; trail.pop_back()) latest[trail.back().term] = trail.back().previous;
}

Range Bounds::known(TermId term) {
    // Operands have lower numbers, so they are there before they are needed.
    while (base.size() <= term) {
        base.push_back(anywhere(static_cast<TermId>(base.size())));
        latest.push_back(0);
    }
    return latest[term] != 0 ? trail[latest[term]].values : base[term];
}

Range Bounds::anywhere(TermId id) {
    const Term& term = terms[id];
    if (id == 0 || term.op == OpPhi) return everything(wrapWidth(term));
    // That is a condition of its own, and the instrumented code sees to it.
    const auto isSize = [&](Id size) { return size != Id::None && indexOf(size) == term.bits; };
    if (term.op == OpNop && std::any_of(specializedSize.begin(), specializedSize.end(), isSize)) return {1, INT32_MAX};
    const Range result =
        rangeOfOperation(terms, term, {base[term.operands[0]], base[term.operands[1]], base[term.operands[2]]});
    if (term.width != 32 || term.isFloat) return result;
    return meet(result, term.op == OpISub ? ofAffineSum(id) : ofBuiltIn(terms.builtInOf(id)), 32);
}

Range Bounds::ofAffineSum(TermId term) {
    if (integers == nullptr) return everything(32);
    const auto [inst, lane] = terms.subtractionBehind(term);
    const Sum sum = integers->sumOfComponent(inst, lane);
    return integers->areValuesExact() ? wrapped(sum.range, 32) : everything(32);
}

Range Bounds::ofBuiltIn(BuiltInPart part) const {
    const auto below = [](int64_t count) { return count > 0 ? Range{0, count - 1} : Range{0, INT32_MAX}; };
    switch (part.builtIn) {
    case spv::BuiltIn::LocalInvocationId: return below(groupSize[part.component]);
    case spv::BuiltIn::LocalInvocationIndex:
    case spv::BuiltIn::InvocationId:
    case spv::BuiltIn::SubgroupId:
        return below(static_cast<int64_t>(uint64_t{groupSize[0]} * groupSize[1] * groupSize[2]));
    case spv::BuiltIn::SubgroupLocalInvocationId: return below(largestSubgroup);
    case spv::BuiltIn::SubgroupSize: return {1, largestSubgroup};
    case spv::BuiltIn::NumSubgroups:
    case spv::BuiltIn::NumWorkgroups: return {1, UINT32_MAX};
    default: return everything(32);
    }
}

// A guard may have narrowed an operand since the term was computed.
Range Bounds::refreshed(TermId term, uint32_t depth) {
    const Range before = known(term);
    const Op op = terms[term].op;
    if (depth == 0 || before.isSingle() || op == OpNop || op == OpPhi || op == OpCompositeExtract) return before;
    const Range after = meet(before, compute(term, depth - 1), wrapWidth(terms[term]));
    return after.isEmpty() ? before : after;
}

Range Bounds::compute(TermId id, uint32_t depth) {
    const Term term = terms[id];
    const auto [a, b, c] = term.operands;
    if (term.op != OpSelect) return rangeOfOperation(terms, term, {refreshed(a, depth), refreshed(b, depth), known(c)});
    Range result = nothing;
    for (const bool truth : {true, false}) {
        const size_t size = trail.size();
        if (assume(a, truth, 2)) result = join(result, refreshed(truth ? b : c, depth), wrapWidth(term));
        forgetAfter(size);
    }
    return result.isEmpty() ? known(id) : result;
}

bool Bounds::isBelow(TermId term, TermId limit) {
    if (of(term, false).high < of(limit, false).low) return true;
    fuel = searchSteps;
    return isLess(term, limit, true);
}

bool Bounds::isLess(TermId term, TermId limit, bool isStrict) {
    if (term == limit) return !isStrict;
    if (fuel == 0) return false;
    --fuel;
    const uint32_t width = wrapWidth(terms[term]);
    const int64_t most = asUnsigned(known(term), width).high;
    const int64_t least = asUnsigned(known(limit), wrapWidth(terms[limit])).low;
    if (most < least || (!isStrict && most == least && most != INT64_MAX)) return true;
    const bool isNegative = asSigned(known(term), width).low < 0;
    for (uint32_t entry = latest[term]; entry != 0 && fuel != 0; entry = trail[entry].previous, fuel -= fuel != 0) {
        const Knowledge fact = trail[entry];
        if (fact.limit == 0 || (fact.isSigned && isNegative)) continue;
        const bool mustBeLess = isStrict && !fact.isStrict;
        if (isLess(fact.limit, limit, mustBeLess)) return true;
        // What lies between 0 and a signed minimum lies below both of its operands.
        const Term bound = terms[fact.limit];
        if (fact.isSigned && isExtendedOp(bound, GLSLstd450SMin) &&
            (isLess(bound.operands[0], limit, mustBeLess) || isLess(bound.operands[1], limit, mustBeLess)))
            return true;
    }
    return isLessByOperation(term, limit, isStrict);
}

// The stride of a tree reduction: it starts at half the length or less, and is only ever divided.
bool Bounds::isAtMostHalf(TermId id, TermId limit) {
    const auto isSigned = [&](TermId step) {
        return terms[step].op == OpSDiv || terms[step].op == OpShiftRightArithmetic;
    };
    const auto halves = [&](TermId step) {
        const Term term = terms[step];
        const bool divides = term.op == OpUDiv || term.op == OpSDiv;
        if (!divides && term.op != OpShiftRightLogical && term.op != OpShiftRightArithmetic) return false;
        return everywhere(term.operands[1]).isWithin({divides ? 2 : 1, divides ? INT32_MAX : 31});
    };
    const auto [condition, entering, next] = terms[id].operands;
    const bool isCounter = terms[id].op == OpPhi && condition == 0 && entering != 0;
    const TermId first = isCounter ? entering : id;
    if (terms[id].width != 32 || !halves(first) || (isCounter && !(halves(next) && terms[next].operands[0] == id)))
        return false;
    // Signed steps never make a negative number positive.
    if (isSigned(first) && (asSigned(known(id), 32).low < 0 || (isCounter && !isSigned(next)))) return false;
    return isLess(terms[first].operands[0], limit, false);
}

bool Bounds::isLessByOperation(TermId id, TermId limit, bool isStrict) {
    const Term term = terms[id];
    const TermId a = term.operands[0];
    const TermId b = term.operands[1];
    const uint32_t width = wrapWidth(term);
    const auto areNotNegative = [&] {
        return asSigned(known(a), width).low >= 0 && asSigned(known(b), width).low >= 0;
    };
    const auto eitherIsLess = [&] { return isLess(a, limit, isStrict) || isLess(b, limit, isStrict); };
    switch (term.op) {
    case OpUMod: return isLess(b, limit, false) || isLess(a, limit, isStrict);
    case OpSMod:
    case OpSRem:
        return asSigned(known(a), width).low >= 0 && (b == limit || (areNotNegative() && isLess(b, limit, false)));
    case OpUDiv:
    case OpShiftRightLogical: return isLess(a, limit, isStrict);
    case OpSDiv:
    case OpShiftRightArithmetic: return areNotNegative() && isLess(a, limit, isStrict);
    case OpBitwiseAnd: return eitherIsLess();
    case OpUConvert: return isLess(a, limit, isStrict);
    case OpIAdd:
        return (isAtMostHalf(b, limit) && isLess(a, b, isStrict)) || (isAtMostHalf(a, limit) && isLess(b, a, isStrict));
    case OpISub: {
        const Range taken = asUnsigned(known(b), width);
        return taken.high != INT64_MAX && taken.high <= asUnsigned(known(a), width).low &&
               isLess(a, limit, isStrict && taken.low == 0);
    }
    case OpExtInst:
        return (term.bits == GLSLstd450UMin || (term.bits == GLSLstd450SMin && areNotNegative())) && eitherIsLess();
    default: break;
    }
    const BuiltInPart part = terms.builtInOf(id);
    if (part.builtIn == spv::BuiltIn::SubgroupLocalInvocationId)
        return terms.builtInOf(limit).builtIn == spv::BuiltIn::SubgroupSize;
    const bool isIndexInRow =
        part.builtIn == spv::BuiltIn::LocalInvocationIndex && groupSize[1] == 1 && groupSize[2] == 1;
    const Id size = specializedSize[part.component];
    if ((part.builtIn != spv::BuiltIn::LocalInvocationId && !isIndexInRow) || size == Id::None) return false;
    if (terms.of(size) == limit) return true;
    // glslang declares a constant twice if `local_size_x_id` and `constant_id` name it, each with its own default.
    const auto other = static_cast<Id>(terms[limit].bits);
    const auto specId = decorationValue(module, size, spv::Decoration::SpecId);
    return terms[limit].op == OpNop && module.op(other) == OpSpecConstant && specId &&
           specId == decorationValue(module, other, spv::Decoration::SpecId) &&
           module.literal(size, 0) <= module.literal(other, 0);
}

} // namespace muster::analysis
