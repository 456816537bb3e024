// Whether a load is settled: whether every invocation that loads one address gets one value.
//
// It is, if no write can change that value while some invocation has yet to load it. A write before the load must be
// released and followed by a barrier, and the same must lie between the load and any later write:
//
//     flag = …   ─ barrier ─   load flag   ─ barrier ─   flag = …
//
// In a loop the later write is often the earlier one, an iteration on. Three kinds of write need no barrier, because
// they can't change what anybody decides:
//
// - one that leaves the bits that are tested as they are, as `state |= 2` does for `state & 1`;
// - one that confirms what its invocation has just found there, as in `if (wanted == 0) wanted = 0;` or
//   `if (busy != 0) busy = 2;`. The first such write leaves the test's outcome as it was, so every other does too;
// - one after a barrier that releases nothing, if all have branched on their load before that barrier.
#include "ir/types.hpp"
#include "passes/analysis/phases/writes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace muster::analysis {
namespace {

constexpr size_t searchBudget = 200'000;
constexpr size_t searchBudgetPerEvent = 64;
constexpr size_t conditionBudget = 16;
constexpr uint32_t farthestDecision = 32;

/// The bits of `x` that `x op operand` may change.
uint32_t bitsChangedBy(const Module& module, Integers& integers, Op op, Id operand) {
    if (module.op(module.type(operand)) != OpTypeInt || bitWidth(module, module.type(operand)) != 32) return allBits;
    switch (op) {
    case OpBitwiseAnd:
    case OpAtomicAnd: return ~static_cast<uint32_t>(constantBits(module, operand).value_or(0));
    case OpBitwiseOr:
    case OpBitwiseXor:
    case OpAtomicOr:
    case OpAtomicXor: return integers.possibleBits({operand});
    case OpIAdd:
    case OpAtomicIAdd:
    case OpAtomicISub: return ~static_cast<uint32_t>(widthMask(std::countr_zero(integers.possibleBits({operand}))));
    default: return allBits;
    }
}

/// What a comparison with a constant gives if its other operand has these bits.
std::optional<bool> outcomeWith(const Module& module, Id comparison, uint64_t bits) {
    const view::Binary test{module, comparison};
    if (bitWidth(module, module.type(test.left())) != 32) return std::nullopt;
    const auto bitsOf = [&](Id operand) { return static_cast<uint32_t>(constantBits(module, operand).value_or(bits)); };
    if (const auto ofIntegers = comparisonOf(module, comparison))
        return ofIntegers->holdsFor(bitsOf(ofIntegers->left), bitsOf(ofIntegers->right));
    const auto a = std::bit_cast<float>(bitsOf(test.left()));
    const auto b = std::bit_cast<float>(bitsOf(test.right()));
    // Devices may flush denormals. Without NaNs, the ordered and the unordered form of a comparison agree.
    if ((a != 0 && !std::isnormal(a)) || (b != 0 && !std::isnormal(b))) return std::nullopt;
    const std::array inOrderOfOpcodes{a == b, a != b, a<b, a> b, a <= b, a >= b};
    return inOrderOfOpcodes.at((static_cast<size_t>(test.op()) - static_cast<size_t>(OpFOrdEqual)) / 2);
}

/// The one value for which a comparison of integers has that outcome, if there is just one.
std::optional<uint64_t> onlyValueWith(const Module& module, Id comparison, bool outcome) {
    const auto test = comparisonOf(module, comparison, outcome);
    if (!test) return std::nullopt;
    const auto right = constantBits(module, test->right);
    if (test->kind == Comparison::Equal) return right ? right : constantBits(module, test->left);
    const bool isBelowOne =
        (test->kind == Comparison::Less && right == 1) || (test->kind == Comparison::LessOrEqual && right == 0);
    return isBelowOne && !test->isSigned ? std::optional<uint64_t>(0) : std::nullopt;
}

} // namespace

uint32_t bitsChangedByAtomic(const Module& module, Integers& integers, Id inst) {
    const view::Atomic atomic{module, inst};
    if (!atomic.writes() ||
        (atomic.isCompareExchange() && atomic.value() == atomic.comparator() && isConstant(module, atomic.value())))
        return 0;
    if (atomic.op() == OpAtomicUMax && constantBits(module, atomic.value()) == 0) return 0;
    return bitsChangedBy(module, integers, atomic.op(), atomic.value());
}

Id comparedWithConstant(const Module& module, Id inst) {
    const view::Binary test{module, inst};
    if (test.op() < OpIEqual || test.op() > OpFUnordGreaterThanEqual || module.op(test.type()) != OpTypeBool)
        return Id::None;
    return constantBits(module, test.right())  ? test.left()
           : constantBits(module, test.left()) ? test.right()
                                               : Id::None;
}

/// The first branch after a read that tests just its value.
struct Writes::Decision {
    uint32_t block = Cfg::none;
    Id test = Id::None; ///< A comparison with a constant, or the read itself if that is a boolean.
    bool isNegated = false;
};

Writes::Decision Writes::firstDecisionOn(const Read& read) {
    const uint32_t first = memory.events()[read.place.event].block;
    for (uint32_t block = first; block < std::min(cfg.size(), first + farthestDecision); ++block) {
        const view::BranchConditional branch{module, module.terminator(cfg[block].label)};
        if (!branch || branch.trueTarget() == branch.falseTarget()) continue;
        const bool isNegated = module.op(branch.condition()) == OpLogicalNot;
        const Id test = isNegated ? view::Unary{module, branch.condition()}.operand() : branch.condition();
        const bool decides = read.aspect.comparison != Id::None
                                 ? test == read.aspect.comparison
                                 : Part{test} == read.part || Part{comparedWithConstant(module, test)} == read.part;
        if (decides) return {block, test, isNegated};
    }
    return {};
}

/// Whether storing a value leaves what matters about a read as it was, once the decision's branch has gone that way.
bool Writes::confirms(const Read& read, const Decision& decision, bool outcome, Id stored) const {
    const auto bits = constantBits(module, stored);
    const bool truth = outcome != decision.isNegated;
    if (!bits) return false;
    if (read.aspect.comparison != Id::None) return outcomeWith(module, decision.test, *bits) == truth;
    return bits == (decision.test == read.part.value ? uint64_t{truth} : onlyValueWith(module, decision.test, truth));
}

/// Whether a value has the bits that matter from the read itself, as `state & ~2` has for `state & 1`.
bool Writes::carriesBitsOf(const Read& read, Id stored) {
    const Operation update(module, stored);
    if (update.count() != 2 || !has(factsOf(update.op), Fact::Commutative)) return false;
    for (const uint32_t side : {0U, 1U})
        if (Part{update.arg(side)} == read.part)
            return (bitsChangedBy(module, integers, update.op, update.arg(1 - side)) & read.aspect.bits) == 0;
    return false;
}

bool Writes::mayChange(const Read& read, const Located& write) {
    const Memory::Event& event = memory.events()[write.event];
    if (event.through != event.inst) return true;
    if (view::Atomic{module, event.inst})
        return (bitsChangedByAtomic(module, integers, event.inst) & read.aspect.bits) != 0;
    const view::Store store{module, event.inst};
    if (!store || read.aspect.bits == allBits) return true;

    // `x |= 2` stores the other bits as it loaded them. With a barrier between the two, those might be stale.
    const Operation update(module, store.value());
    if (update.count() != 2 || !has(factsOf(update.op), Fact::Commutative)) return true;
    const Place target = memory.placeOf(event);
    for (const uint32_t side : {0U, 1U}) {
        const view::Load load{module, update.arg(side)};
        if (!load || module.parent(load.id) != module.parent(store.id)) continue;
        const Place source = placeOf(module, parts, load.id, load.pointer());
        const auto isBarrier = [](const Memory::Event& each) { return each.kind == Memory::Event::Barrier; };
        if (source.isExact && source.root == target.root && source.indices == target.indices &&
            std::none_of(&memory.events()[memory.eventOf(load.id)], &event, isBarrier))
            return (bitsChangedBy(module, integers, update.op, update.arg(1 - side)) & read.aspect.bits) != 0;
    }
    return true;
}

/// The innermost loop around the read that changes its address.
uint32_t Writes::loopOfAddress(const Located& read) const {
    uint32_t innermost = Cfg::none;
    const auto consider = [&](const Addend& addend) {
        for (const uint32_t factor : integers[addend.symbol].factors) {
            const uint32_t loop = integers[factor].block != Cfg::none ? cfg[integers[factor].block].loop : Cfg::none;
            if (loop == Cfg::none || !cfg.contains(loop, memory.events()[read.event].block)) continue;
            if (innermost == Cfg::none || loop > innermost) innermost = loop;
        }
    };
    for (const std::optional<Sum>& index : read.indices) {
        for (const Addend& addend : index ? index->addends() : std::span<const Addend>()) {
            consider(addend);
            for (const Addend& inner : integers[addend.symbol].residue.addends()) consider(inner);
        }
    }
    return innermost;
}

// The read's address is uniform, so the writer had the same values in it. They stay until they are made again.
std::optional<int64_t> Writes::distanceOf(const Symbol& symbol, uint32_t loop, Phases::Route route) const {
    if (symbol.kind == Symbol::Kind::Iteration && symbol.block == loop && route.backEdges == 1)
        return route.isLater ? 1 : -1;
    for (const uint32_t number : symbol.factors) {
        const Symbol& factor = integers[number];
        if (factor.kind == Symbol::Kind::Fixed || factor.kind == Symbol::Kind::WorkgroupId) continue;
        if (factor.block == Cfg::none) return std::nullopt;
        const uint32_t maker = cfg[factor.block].loop;
        if (maker == Cfg::none) continue;
        if (loop == Cfg::none || !cfg.contains(maker, loop) || route.backEdges > (maker == loop ? 0 : 1))
            return std::nullopt;
    }
    return 0;
}

/// Whether a block's branch can't be taken before the read has its value.
bool Writes::branchesOn(uint32_t block, Part read) {
    const view::Choice choice{module, module.terminator(cfg[block].label)};
    if (!choice || cfg.successors(block).size() < 2) return false;
    std::vector<Part> pending{{choice.selector()}};
    for (size_t next = 0; next < std::min(pending.size(), conditionBudget); ++next) {
        const Part part = parts.resolve(pending[next]);
        const Op op = module.op(part.value);
        if (part == read) return true;
        // These may have their result without one of their operands.
        if (op == OpSelect || op == OpLogicalAnd || op == OpLogicalOr) continue;
        if (has(factsOf(op), Fact::ElementWise) || (op == OpBitcast && part.path == Path::Whole))
            module.forEachArg(part.value, [&](Id arg) { pending.push_back(parts.operand(part, arg)); });
    }
    return false;
}

std::optional<Writes::Race> Writes::raceWith(const Read& read) {
    const Located& place = read.place;
    const Memory::Event& load = memory.events()[place.event];
    // Each space has its own phases, and buffers and images that are declared aliased may meet across them.
    const bool crossesSpaces =
        isOnDevice(load.space) && (place.allocation.isAnywhere() || regions.contains(Allocation::wholeDevice));
    const Located* suspect = findWrite({read.part, {}, place}, !crossesSpaces,
                                       [&](const Symbol& symbol) { return distanceOf(symbol, Cfg::none, {}); });
    if (!suspect) return std::nullopt;
    // Each search may cover a whole phase. To stay linear, the suspicion has to do once they have been too long.
    if (phases.stepsSearched() > searchBudget + searchBudgetPerEvent * (memory.events().size() + cfg.size()))
        return Race{instOf(suspect), {.isLater = suspect->event > place.event}};

    const Decision decision = firstDecisionOn(read);
    const auto restores = [&](const Located& write, Phases::Route route) {
        const view::Store store{module, memory.events()[write.event].inst};
        if (!store || !route.isLater || write.root != place.root || write.indices.size() != place.indices.size() ||
            place.allocation.object == 0 || module.type(store.value()) != module.type(load.inst))
            return false;
        return (route.outcome && confirms(read, decision, *route.outcome, store.value())) ||
               (!route.goesRound && carriesBitsOf(read, store.value()));
    };
    const uint32_t loop = loopOfAddress(place);
    const auto conflicts = [&](uint32_t event, Phases::Route route) {
        if (writeOfEvent[event] == Cfg::none) return false;
        const Located& write = writes[writeOfEvent[event]];
        // A store from before a barrier that didn't release it may carry bits that have changed since.
        const bool mayBeStale = !route.isLater && route.passesBarrier && module.op(instOf(&write)) == OpStore;
        return mayOverlap(place, write, [&](const Symbol& symbol) { return distanceOf(symbol, loop, route); }) &&
               (mayBeStale || mayChange(read, write)) && !restores(write, route);
    };
    const auto found = phases.findUnordered(
        {place.event, loop, conflicts,
         [&](uint32_t block) { return isOnDevice(load.space) && branchesOn(block, read.part); }, decision.block});
    if (!found) return std::nullopt;

    const Memory::Event& write = memory.events()[found->first];
    // A path may go round a loop on its way to a write that comes after the loop, or from one before it.
    uint32_t common = cfg[write.block].loop;
    while (common != Cfg::none && !cfg.contains(common, load.block)) common = cfg.outerLoop(common);
    Race race{write.inst, found->second};
    race.route.goesRound &= common != Cfg::none;
    return race;
}

} // namespace muster::analysis
