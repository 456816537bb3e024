#include "passes/check/races/prover/guards.hpp"

#include <algorithm>

namespace muster::races {
namespace {

/// The operations recurse as deep as a diagram is.
constexpr uint16_t deepestGuard = 300;

/// In the table of results these stand in the place of `choose`'s third guard.
enum GuardOperation : uint32_t { Within = UINT32_MAX - 2, PublicPart, Twin };

uint32_t numberOf(Guard guard) { return static_cast<uint32_t>(guard); }

} // namespace

Guards::Guards(Budget& steps) : budget(steps), nodes(2), unique(1024), results(1024) {}

size_t Guards::hashOf(Triple key) {
    return static_cast<size_t>(
        ((key.a * uint64_t{0x9E3779B1} + key.b) * 0x9E3779B97F4A7C15 + key.c) * 0xD6E8FEB86659FD93 >> 32);
}

Guard& Guards::placeOf(Triple key) {
    for (size_t at = hashOf(key);; ++at) {
        Guard& place = unique[at & (unique.size() - 1)];
        const Node& node = (*this)[place];
        if (place == Guard::Never || key == Triple{node.variable, numberOf(node.ifFalse), numberOf(node.ifTrue)})
            return place;
    }
}

void Guards::grow() {
    constexpr size_t mostResults = size_t{1} << 16;
    unique.assign(4 * unique.size(), Guard::Never);
    for (uint32_t i = 2; i < nodes.size(); ++i)
        placeOf({nodes[i].variable, numberOf(nodes[i].ifFalse), numberOf(nodes[i].ifTrue)}) = static_cast<Guard>(i);
    if (results.size() < mostResults) results.assign(unique.size(), {});
}

Guard Guards::predicate(uint32_t number, bool isPrivate) {
    return make(2 * number, isPrivate, Guard::Never, Guard::Always);
}

Guard Guards::make(uint32_t variable, bool asksPrivate, Guard ifFalse, Guard ifTrue) {
    if (ifFalse == ifTrue) return ifTrue;
    if (2 * nodes.size() > unique.size()) grow();
    Guard& place = placeOf({variable, numberOf(ifFalse), numberOf(ifTrue)});
    if (place != Guard::Never) return place;
    budget.spend(60);
    const auto depth = static_cast<uint16_t>(std::max((*this)[ifFalse].depth, (*this)[ifTrue].depth) + 1);
    if (depth > deepestGuard) throw GaveUp{"an access depends on too many conditions"};
    nodes.push_back(
        {variable, ifFalse, ifTrue, depth, asksPrivate || isPrivate(ifFalse) || isPrivate(ifTrue), asksPrivate});
    return place = static_cast<Guard>(nodes.size() - 1);
}

Guard Guards::arm(Guard guard, uint32_t variable, bool truth) const {
    const Node& node = (*this)[guard];
    if (isDecided(guard) || node.variable != variable) return guard;
    return truth ? node.ifTrue : node.ifFalse;
}

template <class Compute>
Guard Guards::remembered(Triple key, Compute&& compute) {
    budget.spend(4);
    if (const Result& known = results[hashOf(key) & (results.size() - 1)]; known.key == key) return known.guard;
    budget.spend(30);
    const Guard result = compute();
    results[hashOf(key) & (results.size() - 1)] = {key, result};
    return result;
}

Guard Guards::choose(Guard condition, Guard ifTrue, Guard ifFalse) {
    if (isDecided(condition)) return condition == Guard::Always ? ifTrue : ifFalse;
    if (ifTrue == condition) ifTrue = Guard::Always;
    if (ifFalse == condition) ifFalse = Guard::Never;
    if (ifTrue == ifFalse) return ifTrue;
    if (ifTrue == Guard::Always && ifFalse == Guard::Never) return condition;
    return remembered({numberOf(condition), numberOf(ifTrue), numberOf(ifFalse)}, [&] {
        Node top = (*this)[condition];
        for (const Guard other : {ifTrue, ifFalse})
            if (!isDecided(other) && (*this)[other].variable > top.variable) top = (*this)[other];
        const auto side = [&](bool truth) {
            return choose(arm(condition, top.variable, truth), arm(ifTrue, top.variable, truth),
                          arm(ifFalse, top.variable, truth));
        };
        const Guard low = side(false);
        return make(top.variable, top.asksPrivate, low, side(true));
    });
}

// Coudert and Madre's "restrict".
Guard Guards::within(Guard guard, Guard context) {
    if (isDecided(guard) || isDecided(context)) return guard;
    if (guard == context) return Guard::Always;
    return remembered({numberOf(guard), numberOf(context), Within}, [&] {
        const Node top = (*this)[guard];
        const Node outer = (*this)[context];
        if (outer.variable > top.variable) return within(guard, either(outer.ifFalse, outer.ifTrue));
        const Guard low = arm(context, top.variable, false);
        const Guard high = arm(context, top.variable, true);
        if (low == Guard::Never) return within(top.ifTrue, high);
        if (high == Guard::Never) return within(top.ifFalse, low);
        const Guard ifFalse = within(top.ifFalse, low);
        return make(top.variable, top.asksPrivate, ifFalse, within(top.ifTrue, high));
    });
}

Guard Guards::publicPart(Guard guard) {
    if (!isPrivate(guard)) return guard;
    return remembered({numberOf(guard), 0, PublicPart}, [&] {
        const Node top = (*this)[guard];
        const Guard low = publicPart(top.ifFalse);
        const Guard high = publicPart(top.ifTrue);
        return top.asksPrivate ? either(low, high) : make(top.variable, false, low, high);
    });
}

// A twin comes right after its predicate in the order of the variables, so the diagram keeps its shape.
Guard Guards::twin(Guard guard) {
    if (!isPrivate(guard)) return guard;
    return remembered({numberOf(guard), 0, Twin}, [&] {
        const Node top = (*this)[guard];
        const Guard low = twin(top.ifFalse);
        return make(top.variable + (top.asksPrivate ? 1 : 0), top.asksPrivate, low, twin(top.ifTrue));
    });
}

} // namespace muster::races
