// Which lanes run next.
//
// Lanes that are at the same block run together. Where a branch splits them, those at the lowest block go first. Blocks
// are in structured order, so the others wait at a merge block until all that can still come have arrived:
//
//     0: if (c)        all lanes
//     1:     a();      those with c; the rest wait at 2
//     2: else b();     the rest; the first now wait at 3
//     3: barrier();    all lanes. If any are missing here, they will never come.
//
// That alone would spin for ever on a lock that a waiting subgroup holds. So now and then a loop *yields*: its
// subgroups sit out until nothing else can run. If the loop polls memory, the other workgroups then get a turn.
#include "ir/types.hpp"
#include "passes/execute/run/workgroup.hpp"

#include <algorithm>

namespace muster::execute {
namespace {

/// What a step costs however few lanes are active.
constexpr uint64_t stepOverhead = 16;

/// A loop that polls nothing can still wait for another subgroup, though only by way of a race.
uint32_t turnsBetweenYields(const Loop& loop) { return loop.polls ? 64 : 65536; }

uint64_t subgroupMask(spv::BuiltIn builtIn, uint32_t lane, uint32_t size, uint32_t word, uint32_t width) {
    using enum spv::BuiltIn;
    const auto below = [&](uint32_t end) {
        return end <= word * width ? 0 : widthMask(std::min(end - word * width, width));
    };
    const uint32_t first = builtIn == SubgroupGtMask                                ? lane + 1
                           : builtIn == SubgroupEqMask || builtIn == SubgroupGeMask ? lane
                                                                                    : 0;
    const uint32_t end = builtIn == SubgroupLtMask                                ? lane
                         : builtIn == SubgroupEqMask || builtIn == SubgroupLeMask ? lane + 1
                                                                                  : size;
    return below(end) & ~below(first);
}

} // namespace

Size3 RunState::workgroupId(uint32_t ordinal) const {
    if (!dispatch.only.empty()) return dispatch.only[ordinal];
    const Size3& count = dispatch.workgroups;
    return {ordinal % count[0], ordinal / count[0] % count[1], ordinal / count[0] / count[1]};
}

Workgroup::Workgroup(RunState& shared)
    : run(shared), code(shared.code), faults(shared.faults), registers(code, active), ordering(code),
      races(code, ordering, faults, shared.foresight, shared.memory), areaBytes(code.areas.size()),
      areas(code.areas.size()), turns(code.loops.size()), everyone(LaneSet::range(0, code.lanes)) {
    for (uint32_t number = 0; number < areas.size(); ++number) {
        const Area& declared = code.areas[number];
        Storage& area = areas[number];
        areaBytes[number].resize(declared.size);
        area.id = number;
        area.bytes = areaBytes[number];
        area.arena = &shadowArena;
        area.keepsTaints = declared.memory == MemoryKind::Shared;
        area.startsUnwritten = !declared.startsAsZero;
        area.isWatched = run.dispatch.findsRaces;
    }
    for (const Variable& variable : code.variables) {
        if (variable.area == none) continue;
        uint32_t& bits = areas[variable.area].cellBits;
        bits = std::min<uint32_t>(bits, std::countr_zero(std::min(variable.grain, code.addressGrain)));
    }
    run.spend(code.slots.size());
}

size_t Workgroup::bytes() const {
    size_t total = sizeof(*this) + registers.bytes() + shadowArena.bytesInUse();
    for (const Area& area : code.areas) total += area.size;
    return total;
}

void Workgroup::addStateTo(Digest& digest) const {
    for (Slot slot = 0; slot < registers.size(); ++slot)
        for (uint32_t lane = 0; lane < (registers.isUniform(slot) ? 1 : code.lanes); ++lane)
            digest.add(registers.get(slot, lane));
    for (const Storage& area : areas) digest.add(area.bytes);
    for (size_t loop = 0; loop < turns.size(); ++loop) digest.add(turns[loop] % turnsBetweenYields(code.loops[loop]));
    for (const Group& group : waiting) {
        digest.add(group.block);
        digest.add(std::as_bytes(std::span(&group.lanes, 1)));
    }
    digest.add(std::as_bytes(std::span(&atBarrier, 1)));
    digest.add(isSkewed ? 1 : 0);
}

void Workgroup::start(uint32_t ordinal) {
    uint64_t cost = uint64_t{code.lanes} * code.builtIns.size() + 16 * stepOverhead;
    for (const Area& area : code.areas) cost += area.size / 16 + stepOverhead;
    run.spend(cost);
    workgroupId = run.workgroupId(ordinal);
    firstThread = ordinal << code.laneBits;
    ordering.start(firstThread);
    shadowArena.reset();
    for (Storage& area : areas) {
        area.forgetShadow();
        const bool isDisturbed = run.dispatch.disturbance && area.startsUnwritten;
        std::ranges::fill(area.bytes, isDisturbed ? run.dispatch.disturbance->unwritten : std::byte{0});
    }
    departures.clear();
    unfinished = everyone;
    atBarrier = {};
    isSkewed = false;
    block = 0;
    waiting = {{0, everyone}};
    activate(everyone);
    setBuiltIns();
    hasRunBefore = true;
}

void Workgroup::setBuiltIns() {
    using enum spv::BuiltIn;
    const Size3& size = code.workgroupSize;
    const uint32_t subgroup = code.subgroupSize;
    for (const BuiltInSlot& input : code.builtIns) {
        if (hasRunBefore && input.builtIn != WorkgroupId && input.builtIn != PrimitiveId &&
            input.builtIn != GlobalInvocationId)
            continue;
        for (uint32_t i = 0; i < input.count; ++i) {
            const uint32_t axis = std::min(i, 2U);
            const uint32_t pitch = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
            const auto all = [&](uint64_t value) { registers.setUniform(input.slot + i, value); };
            const auto each = [&](auto valueOf) {
                uint64_t* lanes = registers.write(input.slot + i);
                for (uint32_t lane = 0; lane < code.lanes; ++lane) lanes[lane] = valueOf(lane);
            };
            const auto local = [&](uint32_t first) {
                if (size[axis] == 1) return all(first);
                uint64_t* lanes = registers.write(input.slot + i);
                for (uint32_t lane = 0, id = 0; lane < code.lanes; lane += pitch, id = id + 1 < size[axis] ? id + 1 : 0)
                    std::fill_n(lanes + lane, pitch, first + id);
            };
            switch (input.builtIn) {
            case NumWorkgroups: all(run.dispatch.workgroups[axis]); break;
            case WorkgroupSize: all(size[axis]); break;
            case PrimitiveId:
            case WorkgroupId: all(workgroupId[axis]); break;
            case LocalInvocationId: local(0); break;
            case GlobalInvocationId: local(workgroupId[axis] * size[axis]); break;
            case InvocationId:
            case LocalInvocationIndex: each([](uint32_t lane) { return lane; }); break;
            case DeviceIndex: all(0); break;
            case SubgroupSize: all(subgroup); break;
            case NumSubgroups: all((code.lanes + subgroup - 1) / subgroup); break;
            case SubgroupId: each([&](uint32_t lane) { return lane / subgroup; }); break;
            case SubgroupLocalInvocationId: each([&](uint32_t lane) { return lane % subgroup; }); break;
            default:
                each([&](uint32_t lane) {
                    return subgroupMask(input.builtIn, lane % subgroup, subgroup, i, input.count == 1 ? 64 : 32);
                });
            }
        }
    }
}

void Workgroup::activate(const LaneSet& lanes) {
    if (lanes != active.set) active.select(lanes);
    active.isWhole = lanes == unfinished;
}

bool Workgroup::resume() {
    for (isPolling = false; !isPolling && !waiting.empty();) {
        yielding = {};
        while (pickGroup())
            while (runBlock()) run.memory.stayWithinLimits();
    }
    return waiting.empty();
}

bool Workgroup::pickGroup() {
    run.memory.stayWithinLimits();
    for (size_t i = waiting.size(); i-- > 0;) {
        Group& group = waiting[i];
        const bool isBarrier = code.blocks[group.block].startsWithBarrier;
        if (isBarrier && group.lanes == everyone) atBarrier = {};
        const LaneSet ready = group.lanes - yielding - atBarrier;
        if (ready.empty()) continue;
        if (isBarrier && isSkewed && ready != everyone) {
            atBarrier |= ready.wholeSubgroups(code.subgroupSize);
            continue;
        }
        block = group.block;
        activate(ready);
        group.lanes -= ready;
        if (group.lanes.empty()) waiting.erase(waiting.begin() + static_cast<ptrdiff_t>(i));
        return true;
    }
    if (waiting.empty() || !yielding.empty()) return false;
    // All that are left wait at barriers, and nobody is coming.
    atBarrier = {};
    isSkewed = false;
    return pickGroup();
}

/// True if the same lanes go straight on, at what is now `block`.
bool Workgroup::runBlock() {
    const Block& current = code.blocks[block];
    run.spend(current.weight * active.count + (current.terminator - current.firstStep + 2) * stepOverhead);
    run.reached[block] = 1;
    for (uint32_t step = current.firstStep; step < current.terminator; ++step) execute(code.steps[step]);
    const Step& last = code.steps[current.terminator];
    if (last.action == Action::Unreachable)
        faults.report({.kind = FaultKind::Unreachable, .first = stampOf(last, active.front())});
    ++time;
    if (run.dispatch.disturbance && last.action == Action::Branch && registers.isTainted(last.in[0])) {
        disturbBranch(last);
        return false;
    }
    consume(last, last.in[0], Use::Branch);
    if (!registers.isUniform(last.in[0])) {
        splitLanes(last, registers.read(last.in[0]));
        return false;
    }
    const uint32_t target = follow(edgeFor(last, registers.get(last.in[0], 0)));
    if (target == none) return false;
    if (!isSkewed && yielding.empty() && (waiting.empty() || target < waiting.back().block)) {
        block = target;
        return true;
    }
    wait(target);
    return false;
}

uint32_t Workgroup::edgeFor(const Step& step, uint64_t selector) const {
    const Block& current = code.blocks[block];
    if (step.action != Action::Switch)
        return current.firstEdge + (step.action == Action::Branch && selector == 0 ? 1 : 0);
    const auto found = std::ranges::lower_bound(current.cases, selector, {}, &Block::Case::value);
    return found != current.cases.end() && found->value == selector ? found->edge : current.firstEdge;
}

void Workgroup::disturbBranch(const Step& step) {
    std::vector<uint64_t> conditions(code.lanes);
    for (const uint32_t lane : active) {
        conditions[lane] = registers.get(step.in[0], lane);
        if (registers.taintOf(step.in[0], lane) > undefinedConstant)
            conditions[lane] ^= run.dispatch.disturbance->flips >> run.suspectBranches++ % 64 & 1;
    }
    splitLanes(step, conditions.data());
}

void Workgroup::splitLanes(const Step& step, const uint64_t* selectors) {
    const auto go = [&](uint32_t edge, const LaneSet& lanes) {
        if (lanes.empty()) return;
        activate(lanes);
        wait(follow(edge));
    };
    if (step.action == Action::Branch) {
        const LaneSet taken = active.where(selectors);
        const LaneSet rest = active.set - taken;
        go(edgeFor(step, 1), taken);
        return go(edgeFor(step, 0), rest);
    }
    std::map<uint32_t, LaneSet> byEdge;
    for (const uint32_t lane : active) byEdge[edgeFor(step, selectors[lane])].insert(lane);
    for (const auto& [edge, lanes] : byEdge) go(edge, lanes);
}

/// Takes the active lanes along an edge, and gives its target.
uint32_t Workgroup::follow(uint32_t edge) {
    const Edge& taken = code.edges[edge];
    if (code.hasBarriers && active.count != code.lanes) departures[edge] = {block, time, active.set};
    for (uint32_t step = taken.firstMove; step < taken.endMove; ++step) execute(code.steps[step]);
    if (taken.target == none) {
        unfinished -= active.set;
        return none;
    }
    const Block& target = code.blocks[taken.target];
    if (!target.opensLoop) return taken.target;
    uint32_t& turn = turns[target.loop];
    turn = taken.target <= block ? turn + 1 : 1;
    if (turn % turnsBetweenYields(code.loops[target.loop]) == 0) {
        isPolling |= code.loops[target.loop].polls;
        yielding |= active.set.wholeSubgroups(code.subgroupSize);
        isSkewed |= !(unfinished - yielding).empty();
    }
    return taken.target;
}

void Workgroup::wait(uint32_t target) {
    const auto place = std::ranges::lower_bound(waiting, target, std::greater<>(), &Group::block);
    if (place != waiting.end() && place->block == target)
        place->lanes |= active.set;
    else
        waiting.insert(place, {target, active.set});
}

void Workgroup::passBarrier(const Step& step) {
    const LaneSet arrived = active.set;
    if (active.count != code.lanes) reportParting(step);
    isSkewed = false;
    if (step.action == Action::Rendezvous) return;
    // It orders the lanes that missed it too, so that one fault doesn't bring a train of races.
    activate(everyone);
    ordering.workgroupBarrier(active, step.semantics);
    activate(arrived);
    if (run.dispatch.trace && !run.foresight.isComplete)
        run.dispatch.trace({.inst = step.inst,
                            .workgroup = workgroupId,
                            .releasesShared = (step.semantics.released & bitOf(Space::Shared)) != 0 &&
                                              step.semantics.reach != Reach::Subgroup});
}

/// Looks for the latest branch that sent a lane which is here one way, and a lane which isn't another.
void Workgroup::reportParting(const Step& step) {
    if (faults.isSettled(FaultKind::DivergentBarrier, stampOf(step, 0).step)) return;
    run.spend(departures.size() * stepOverhead);
    std::map<std::pair<uint64_t, uint32_t>, const Departure*, std::greater<>> latestFirst;
    for (const auto& [edge, departure] : departures) latestFirst[{departure.time, edge}] = &departure;
    std::map<uint64_t, LaneSet> presentByTime;
    for (const auto& [when, departure] : latestFirst)
        presentByTime[when.first] |= departure->lanes - (everyone - active.set);

    uint32_t present = active.front();
    uint32_t absent = (everyone - active.set).next(0);
    const Step* branch = &step;
    for (const auto& [when, departure] : latestFirst) {
        const LaneSet gone = departure->lanes - active.set;
        const LaneSet others = presentByTime[when.first] - departure->lanes;
        if (gone.empty() || others.empty()) continue;
        // Two neighbours show the boundary best.
        absent = gone.next(0);
        present = absent > 0 && others.contains(absent - 1) ? absent - 1 : others.next(0);
        branch = &code.steps[code.blocks[departure->block].terminator];
        break;
    }
    Incident parting{.kind = FaultKind::DivergentBarrier,
                     .hasReturned = !unfinished.contains(absent),
                     .first = stampOf(step, present),
                     .second = stampOf(*branch, absent)};
    const auto last =
        std::ranges::find_if(latestFirst, [&](const auto& entry) { return entry.second->lanes.contains(absent); });
    if (last != latestFirst.end()) parting.exit = code.steps[code.blocks[last->second->block].terminator].inst;
    faults.report(parting);
}

void Workgroup::blameLoop() {
    uint32_t longest = code.blocks[block].loop;
    for (uint32_t loop = longest; loop != none; loop = code.loops[loop].outer)
        if (turns[loop] > turns[longest]) longest = loop;
    if (longest == none) return;
    const auto header = std::ranges::find_if(code.blocks, [&](const Block& each) { return each.loop == longest; });
    faults.report({.kind = FaultKind::EndlessLoop,
                   .first = stampOf(code.steps[header->terminator], active.front()),
                   .index = turns[longest]});
}

} // namespace muster::execute
