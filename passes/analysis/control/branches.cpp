#include "passes/analysis/control/branches.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <queue>

namespace muster::analysis {

constexpr uint32_t guardSearchBudget = 32;

bool Comparison::holdsFor(uint64_t leftBits, uint64_t rightBits) const {
    const auto valueOf = [&](uint64_t bits) {
        return isSigned ? int64_t{static_cast<int32_t>(bits)} : int64_t{static_cast<uint32_t>(bits)};
    };
    const int64_t a = valueOf(leftBits);
    const int64_t b = valueOf(rightBits);
    return kind == Less ? a < b : kind == LessOrEqual ? a <= b : (a == b) == (kind == Equal);
}

std::optional<Comparison> comparisonOf(const Module& module, Id condition, bool truth) {
    if (module.op(condition) == OpLogicalNot) {
        condition = view::Unary{module, condition}.operand();
        truth = !truth;
    }
    const view::Binary test{module, condition};
    const auto order = [&](bool isSigned, bool isGreater, bool isStrict) {
        const auto kind = isStrict == truth ? Comparison::Less : Comparison::LessOrEqual;
        return isGreater == truth ? Comparison{kind, isSigned, test.right(), test.left()}
                                  : Comparison{kind, isSigned, test.left(), test.right()};
    };
    const auto equality = [&](bool isEqual) {
        return Comparison{isEqual ? Comparison::Equal : Comparison::NotEqual, false, test.left(), test.right()};
    };
    switch (module.op(condition)) {
    case OpIEqual: return equality(truth);
    case OpINotEqual: return equality(!truth);
    case OpULessThan: return order(false, false, true);
    case OpSLessThan: return order(true, false, true);
    case OpULessThanEqual: return order(false, false, false);
    case OpSLessThanEqual: return order(true, false, false);
    case OpUGreaterThan: return order(false, true, true);
    case OpSGreaterThan: return order(true, true, true);
    case OpUGreaterThanEqual: return order(false, true, false);
    case OpSGreaterThanEqual: return order(true, true, false);
    default: return std::nullopt;
    }
}

bool isDeadBackEdge(const Module& module, const Cfg& cfg, uint32_t from, uint32_t to) {
    const view::BranchConditional branch{module, module.terminator(cfg[from].label)};
    if (to > from || !branch) return false;
    const auto truth = constantBits(module, branch.condition());
    return truth && branch.target(*truth != 0) != cfg[to].label;
}

Branches::Branches(const Module& source, const Cfg& graph)
    : module(source), cfg(graph), headers(graph.size(), Cfg::none), farthest(graph.size()), marks(graph.size()) {
    for (uint32_t block = cfg.size(); block-- > 0;) {
        if (cfg[block].isHeader()) headers[cfg[block].merge] = block;
        for (const uint32_t target : cfg.successors(block)) farthest[block] = std::max(farthest[block], target);
        if (const uint32_t outer = cfg[block].construct; outer != Cfg::none)
            farthest[outer] = std::max(farthest[outer], farthest[block]);
    }
}

Id Branches::conditionOf(uint32_t block) const {
    // Invocations that reach one case by different selectors need not be together in it.
    const view::Choice choice{module, module.terminator(cfg[block].label)};
    const view::Switch cases{module, choice.id};
    return choice && !(cases && cases.caseCount() == 0) && cfg[block].reachable ? choice.selector() : Id::None;
}

uint32_t Branches::onlyPredecessor(uint32_t block) const {
    uint32_t only = Cfg::none;
    for (const uint32_t from : cfg.predecessors(block)) {
        if (!cfg[from].reachable) continue;
        if (only != Cfg::none) return Cfg::none;
        only = from;
    }
    return only;
}

uint32_t Branches::latchOf(uint32_t header) const {
    const auto sources = cfg.predecessors(header);
    const bool loops = !sources.empty() && sources.back() >= header && cfg[sources.back()].reachable;
    return loops && !isDeadBackEdge(module, cfg, sources.back(), header) ? sources.back() : Cfg::none;
}

std::vector<Branches::Guard> Branches::guards(uint32_t block, uint32_t target, uint32_t first) const {
    std::vector<Guard> found;
    for (uint32_t steps = 0; steps < guardSearchBudget && block != Cfg::none && block >= first; ++steps) {
        const view::BranchConditional branch{module, module.terminator(cfg[block].label)};
        if (target != Cfg::none && branch && cfg.successors(block).size() == 2)
            found.push_back({branch.condition(), branch.trueTarget() == cfg[target].label, block});
        target = onlyPredecessor(block) != Cfg::none ? block : Cfg::none;
        block = cfg[block].dominator;
    }
    return found;
}

std::optional<bool> Branches::truthOn(Id value, uint32_t block, uint32_t target) const {
    struct Use {
        Id value;
        uint32_t block;
        uint32_t target;
    };
    std::vector<Use> uses{{value, block, target}};
    std::vector<Id> phis;
    std::optional<bool> common;
    for (size_t next = 0; next < uses.size(); ++next) {
        const Use use = uses[next];
        std::optional<bool> truth;
        if (const auto bits = constantBits(module, use.value))
            truth = *bits != 0;
        else
            for (const Guard& guard : guards(use.block, use.target))
                if (guard.condition == use.value) truth = guard.truth;
        if (truth) {
            if (common.value_or(*truth) != *truth) return std::nullopt;
            common = truth;
            continue;
        }
        const view::Phi phi{module, use.value};
        if (!phi) return std::nullopt;
        if (std::find(phis.begin(), phis.end(), use.value) != phis.end()) continue;
        if (uses.size() + phi.size() > guardSearchBudget) return std::nullopt;
        phis.push_back(use.value);
        for (uint32_t i = 0; i < phi.size(); ++i) {
            const uint32_t from = cfg.number(phi.block(i));
            if (from != Cfg::none && cfg[from].reachable) uses.push_back({phi.value(i), from, cfg.blockOf(use.value)});
        }
    }
    return common;
}

Id Branches::incomingValue(Id value, uint32_t from, uint32_t block) const {
    const view::Phi phi{module, value};
    if (!phi || module.parent(value) != cfg[block].label) return Id::None;
    // The entries mostly come in the order of the predecessors, which saves searching a long phi.
    const auto sources = cfg.predecessors(block);
    const auto guess = static_cast<uint32_t>(std::lower_bound(sources.begin(), sources.end(), from) - sources.begin());
    for (uint32_t i = 0; i < phi.size(); ++i) {
        const uint32_t at = (guess + i) % phi.size();
        if (phi.block(at) == cfg[from].label) return phi.value(at);
    }
    return Id::None;
}

std::optional<Branches::Shortcut> Branches::shortcut(uint32_t from, uint32_t block) const {
    const bool testFollows = cfg[block].isLoopHeader() && cfg.successors(block).size() == 1;
    const uint32_t test = testFollows ? cfg.successors(block)[0] : block;
    const view::BranchConditional branch{module, module.terminator(cfg[test].label)};
    if (from >= block || !branch) return std::nullopt;

    const Id condition = branch.condition();
    std::optional<bool> truth;
    if (const Id flag = incomingValue(condition, from, block); flag != Id::None) {
        truth = truthOn(flag, from, block);
    } else if (const auto comparison = comparisonOf(module, condition)) {
        const auto number = [&](Id value) {
            const Id incoming = incomingValue(value, from, block);
            return constantBits(module, incoming != Id::None ? incoming : value);
        };
        const auto left = number(comparison->left);
        const auto right = number(comparison->right);
        if (!left || !right || bitWidth(module, module.type(comparison->left)) != 32) return std::nullopt;
        truth = comparison->holdsFor(*left, *right);
    }
    if (!truth) return std::nullopt;
    return Shortcut{test, cfg.number(branch.target(*truth))};
}

std::vector<Branches::Arrival> Branches::arrivalsAt(uint32_t join) const {
    std::vector<Arrival> arrivals;
    for (const uint32_t from : cfg.predecessors(join))
        if (from < join && cfg[from].reachable) arrivals.push_back({from, 0});
    return arrivals;
}

// A value at a join differs between invocations if a branch sends them along paths that bring different values. To find
// those branches, go backwards from the join, and give each block the one outcome that it leads to. A block whose
// successors lead to different outcomes decides, and counts as a new outcome itself, so that a branch before it has no
// say if all its paths pass that block:
//
//          A            A leads to C's outcome either way, and has no say
//         / \           (B rejoins first)
//        B   |
//         \ /
//          C            C leads to both 1 and 2, so it decides
//         / \           (nothing else does)
//      x=1   x=2
//         \ /
//         join
std::vector<uint32_t> Branches::syncDependences(uint32_t join, std::span<const Arrival> arrivals) {
    constexpr uint64_t anotherIteration = ~uint64_t{0};
    const bool endsLoop = headers[join] != Cfg::none && cfg[headers[join]].isLoopHeader();
    const uint32_t top = endsLoop ? headers[join] : cfg[join].dominator;
    ++searches;
    std::priority_queue<uint32_t> pending;
    std::vector<uint32_t> found;
    const auto lead = [&](uint32_t block, uint64_t outcome, bool isFixed = false) {
        Mark& mark = marks[block];
        if (mark.search != searches) {
            mark = {searches, isFixed, outcome};
            pending.push(block);
        } else if (!mark.isFixed && mark.outcome != outcome) {
            mark = {searches, true, anotherIteration - 1 - block};
            found.push_back(block);
        }
    };
    for (const Arrival& arrival : arrivals) lead(arrival.from, arrival.outcome);
    if (endsLoop && latchOf(top) != Cfg::none) lead(latchOf(top), anotherIteration);

    while (!pending.empty() && pending.top() > top) {
        const uint32_t block = pending.top();
        pending.pop();
        const uint64_t outcome = marks[block].outcome;
        // A construct that nothing breaks out of has no say either.
        const uint32_t header = headers[block];
        const bool skips = header != Cfg::none && header >= top && farthest[header] <= block;
        if (skips) lead(header, outcome, true);
        for (const uint32_t from : cfg.predecessors(block))
            if (from < block && cfg[from].reachable && !(skips && from >= header)) lead(from, outcome);
    }
    return found;
}

} // namespace muster::analysis
