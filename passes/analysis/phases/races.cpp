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
// - one that stores what its invocation has just found there, as in `if (wanted == 0) wanted = 0;`. The first such
//   write changes nothing, so neither does any other;
// - one after a barrier that releases nothing, if all have branched on their load before that barrier.
#include "ir/types.hpp"
#include "passes/analysis/phases/writes.hpp"

#include <algorithm>
#include <bit>

namespace muster::analysis {
namespace {

constexpr size_t searchBudget = 200'000;
constexpr size_t searchBudgetPerEvent = 64;
constexpr size_t conditionBudget = 16;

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

/// The way out of a block on which a value is known to equal a constant.
struct Equality {
    Id target = Id::None;
    Id constant = Id::None; ///< None if the value is the condition itself.
    bool truth = false;
};

Equality equalityAfter(const Module& module, Id value, bool truth) {
    const view::BranchConditional branch{module, module.terminator(module.parent(value))};
    if (!branch || branch.trueTarget() == branch.falseTarget()) return {};
    const view::Unary negation{module, branch.condition()};
    if (negation.id == value) return {branch.target(truth), Id::None, truth};
    if (negation.op() == OpLogicalNot && negation.operand() == value) return {branch.target(truth), Id::None, !truth};
    const auto test = comparisonOf(module, branch.condition(), truth);
    if (!test || test->kind != Comparison::Equal || (test->left != value && test->right != value)) return {};
    const Id other = test->left == value ? test->right : test->left;
    return isConstant(module, other) ? Equality{branch.target(truth), other} : Equality{};
}

} // namespace

uint32_t bitsChangedByAtomic(const Module& module, Integers& integers, Id inst) {
    const view::Atomic atomic{module, inst};
    return atomic.writes() ? bitsChangedBy(module, integers, atomic.op(), atomic.value()) : 0;
}

bool Writes::mayChange(const Read& read, const Located& write) {
    const Memory::Event& event = memory.events()[write.event];
    if (event.through != event.inst) return true;
    if (view::Atomic{module, event.inst}) return (bitsChangedByAtomic(module, integers, event.inst) & read.bits) != 0;
    const view::Store store{module, event.inst};
    if (!store || read.bits == allBits) return true;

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
            return (bitsChangedBy(module, integers, update.op, update.arg(1 - side)) & read.bits) != 0;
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
    const Located* suspect = findWrite({read.part, allBits, place}, !crossesSpaces,
                                       [&](const Symbol& symbol) { return distanceOf(symbol, Cfg::none, {}); });
    if (!suspect) return std::nullopt;
    // Each search may cover a whole phase. To stay linear, the suspicion has to do once they have been too long.
    if (phases.stepsSearched() > searchBudget + searchBudgetPerEvent * (memory.events().size() + cfg.size()))
        return Race{instOf(suspect), {.isLater = suspect->event > place.event}};

    const std::array equalities{equalityAfter(module, load.inst, true), equalityAfter(module, load.inst, false)};
    const auto restores = [&](const Located& write, Id firstBlock) {
        const view::Store store{module, memory.events()[write.event].inst};
        if (!store || write.root != place.root || write.indices.size() != place.indices.size() ||
            place.allocation.object == 0 || module.type(store.value()) != module.type(load.inst))
            return false;
        return std::any_of(equalities.begin(), equalities.end(), [&](const Equality& known) {
            const auto found =
                known.constant != Id::None ? constantBits(module, known.constant) : uint64_t{known.truth};
            return known.target != Id::None && known.target == firstBlock &&
                   constantBits(module, store.value()) == found;
        });
    };
    const uint32_t loop = loopOfAddress(place);
    const auto conflicts = [&](uint32_t event, Phases::Route route) {
        if (writeOfEvent[event] == Cfg::none) return false;
        const Located& write = writes[writeOfEvent[event]];
        const view::BranchConditional first{module, module.terminator(cfg[load.block].label)};
        // A store from before a barrier that didn't release it may carry bits that have changed since.
        const bool mayBeStale = !route.isLater && route.passesBarrier && module.op(instOf(&write)) == OpStore;
        return mayOverlap(place, write, [&](const Symbol& symbol) { return distanceOf(symbol, loop, route); }) &&
               (mayBeStale || mayChange(read, write)) &&
               !(route.firstBranch && restores(write, first.target(*route.firstBranch)));
    };
    const auto found =
        phases.findUnordered({place.event, loop, conflicts,
                              [&](uint32_t block) { return isOnDevice(load.space) && branchesOn(block, read.part); },
                              equalities[0].target != Id::None || equalities[1].target != Id::None});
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
