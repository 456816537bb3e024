#include "passes/check/races/prover/feasibility.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace muster::races {
namespace {

/// Sorted, separate ranges of unsigned values.
class ValueSet {
public:
    explicit ValueSet(const Arc& arc) : ranges(rangesOf(arc)) {}

    void keep(const Arc& arc) {
        std::vector<Range> kept;
        const std::vector<Range> allowed = rangesOf(arc);
        for (const auto& [low, high] : ranges)
            for (const auto& [from, to] : allowed)
                if (std::max(low, from) <= std::min(high, to))
                    kept.emplace_back(std::max(low, from), std::min(high, to));
        ranges = std::move(kept);
    }
    bool isEmpty() const { return ranges.empty(); }
    std::pair<uint64_t, uint64_t> bounds() const { return {ranges.front().first, ranges.back().second}; }

private:
    using Range = std::pair<uint64_t, uint64_t>;
    static std::vector<Range> rangesOf(const Arc& arc) {
        if (!arc.wraps()) return {{arc.low(), arc.high()}};
        return {{0, (arc.start + arc.span) & arc.mask()}, {arc.start, arc.mask()}};
    }
    std::vector<Range> ranges;
};

/// Adds what it means for a node's predicate to be true or false.
void addMeaning(const Terms& terms, const Guards::Node& node, bool truth, std::vector<Constraint>& constraints) {
    const auto& [kind, left, right] = terms.predicate(node.predicate());
    const auto bound = [&](Term term, uint64_t low, uint64_t high) {
        if (term.base == 0) return;
        constraints.push_back({term.base, node.isTwin() && terms.isPrivate(term),
                               Arc::between(low - term.offset, high - term.offset, term.width)});
    };
    if (kind == Terms::Predicate::Equal) {
        bound(left, right.offset + (truth ? 0 : 1), right.offset - (truth ? 0 : 1));
    } else if (kind == Terms::Predicate::Less) {
        const Term lower = truth ? left : right;
        const Term upper = truth ? right : left;
        const uint64_t gap = truth ? 1 : 0;
        bound(lower, 0, terms.arcOf(upper).high() - gap);
        bound(upper, terms.arcOf(lower).low() + gap, UINT64_MAX);
    }
}

class PathSearch {
public:
    PathSearch(const Terms& known, Budget& steps) : terms(known), budget(steps) {}

    /// Whether the constraints from `first` on agree with all before them.
    bool agree(size_t first) {
        for (size_t i = first; i < constraints.size(); ++i) {
            const Constraint& added = constraints[i];
            budget.spend(20 + i);
            ValueSet values(terms.arcOf({0, added.base, added.arc.width}));
            for (size_t other = 0; other <= i; ++other)
                if (constraints[other].base == added.base && constraints[other].isTwin == added.isTwin)
                    values.keep(constraints[other].arc);
            if (values.isEmpty()) return false;
        }
        return true;
    }

    bool findPath(Guard guard) {
        if (Guards::isDecided(guard)) return guard == Guard::Always;
        if (++visits > mostVisits) return true;
        const Guards::Node& node = terms.guards[guard];
        const size_t before = constraints.size();
        for (const bool truth : {true, false}) {
            const Guard next = truth ? node.ifTrue : node.ifFalse;
            if (next == Guard::Never) continue;
            addMeaning(terms, node, truth, constraints);
            if (agree(before) && findPath(next)) return true;
            constraints.resize(before);
        }
        return false;
    }

    std::vector<Constraint> constraints;

private:
    static constexpr uint32_t mostVisits = 400;
    const Terms& terms;
    Budget& budget;
    uint32_t visits = 0;
};

} // namespace

bool isFeasible(const Terms& terms, Budget& budget, Guard guard, std::optional<Constraint> given) {
    PathSearch search(terms, budget);
    if (given) search.constraints.push_back(*given);
    return search.agree(0) && search.findPath(guard);
}

std::optional<std::pair<uint64_t, uint64_t>> boundsUnder(Terms& terms, Term term, Guard guard, uint64_t length) {
    ValueSet values(terms.tameArcOf(term));
    values.keep(Arc::between(0, std::min(length - 1, terms.arcOf(term).mask()), term.width));
    // Where a path forks, the conditions below are those that either way leads to.
    std::vector<Constraint> constraints;
    while (!Guards::isDecided(guard)) {
        const Guards::Node node = terms.guards[guard];
        if (node.ifFalse == Guard::Never || node.ifTrue == Guard::Never)
            addMeaning(terms, node, node.ifFalse == Guard::Never, constraints);
        guard = terms.guards.either(node.ifFalse, node.ifTrue);
    }
    for (const Constraint& constraint : constraints)
        if (constraint.base == term.base) values.keep(constraint.arc.plus(term.offset));
    return values.isEmpty() ? std::nullopt : std::optional(values.bounds());
}

} // namespace muster::races
