#include "passes/execute/run/ordering.hpp"

#include <algorithm>

namespace muster::execute {
namespace {

constexpr Spaces onDevice = bitOf(Space::Buffer) | bitOf(Space::Image);

} // namespace

void Ordering::start(uint32_t firstThreadOfWorkgroup) {
    firstThread = firstThreadOfWorkgroup;
    tick = barrierTick = 1;
    unpooled = 0;
    settledTicks.fill(1);
    known.setAll({});
    observed.setAll({});
    for (auto& byReach : releases)
        for (PerLane<Release>& bySpace : byReach) bySpace.setAll({});
}

void Ordering::acquire(const ActiveLanes& lanes, Spaces spaces) {
    if (spaces == 0 || (observed.each.empty() && observed.common.empty())) return;
    if (lanes.count == code.lanes && observed.each.empty() && known.each.empty())
        return known.setAll(known.common.joined(observed.common.only(spaces)));
    // Neighbours mostly have the same clocks.
    Clock before, seen, after;
    for (const uint32_t lane : lanes) {
        if (known[lane] != before || observed[lane] != seen) {
            before = known[lane];
            seen = observed[lane];
            after = before.joined(seen.only(spaces));
        }
        known.set(lane, code.lanes, after);
    }
}

void Ordering::fence(const ActiveLanes& lanes, Semantics semantics) {
    acquire(lanes, semantics.acquired);
    ++tick;
    if (code.hasSignals && semantics.reach == Reach::Device) unpooled |= semantics.released & onDevice;
    for (uint32_t reach = 0; reach <= static_cast<uint32_t>(semantics.reach); ++reach) {
        if (!code.hasSignals && static_cast<Reach>(reach) != Reach::Workgroup) continue;
        for (uint32_t space = 0; space < spaceCount; ++space) {
            if ((semantics.released >> space & 1) == 0) continue;
            PerLane<Release>& latest = releases[reach][space];
            if (lanes.count == code.lanes && known.each.empty())
                latest.setAll({tick, known.common});
            else
                for (const uint32_t lane : lanes) latest.set(lane, code.lanes, {tick, known[lane]});
        }
    }
}

// What any lane had released to the device before a barrier has arrived there once they have all met. So one of them
// may then raise the flag for all:
//
//     every lane:  store   release   barrier
//     lane 0:                                  atomicAdd(done, 1)
void Ordering::poolDeviceReleases(const ActiveLanes& lanes, uint32_t groupSize) {
    for (const Space space : {Space::Buffer, Space::Image}) {
        if ((unpooled & bitOf(space)) == 0) continue;
        PerLane<Release>& latest = releases[static_cast<size_t>(Reach::Device)][static_cast<size_t>(space)];
        lanes.forEachGroup(groupSize, [&](std::span<const uint16_t> members) {
            std::vector<Clock::Range> own;
            Clock pooled, previous;
            for (const uint32_t lane : members) {
                own.push_back(
                    Clock::range(firstThread + lane, firstThread + lane + 1, bitOf(space), latest[lane].tick));
                if (latest[lane].known != previous) pooled = pooled.joined(previous = latest[lane].known);
            }
            // Each lane's own accesses are in the clock now, and none is before tick 1.
            const Release release{1, pooled.joined(Clock(own))};
            if (release.known.empty()) return;
            if (members.size() == code.lanes) return latest.setAll(release);
            for (const uint32_t lane : members) latest.set(lane, code.lanes, release);
        });
    }
}

void Ordering::subgroupBarrier(const ActiveLanes& lanes, Semantics semantics) {
    fence(lanes, semantics);
    ++tick;
    std::vector<Clock::Range> members;
    lanes.forEachGroup(code.subgroupSize, [&](std::span<const uint16_t> subgroup) {
        Clock shared, previous, seen;
        members.clear();
        for (const uint32_t lane : subgroup) {
            if (known[lane] != previous) shared = shared.joined(previous = known[lane]);
            seen = seen.joined(observed[lane]);
            members.push_back(Clock::range(firstThread + lane, firstThread + lane + 1, allSpaces, tick));
        }
        shared = shared.joined(Clock(members));
        if (subgroup.size() == code.lanes) {
            settledTicks.fill(tick);
            known.setAll(shared);
            return observed.setAll(seen);
        }
        for (const uint32_t lane : subgroup) {
            known.set(lane, code.lanes, shared);
            observed.set(lane, code.lanes, seen);
        }
    });
    if (!code.hasSignals) return;
    // What the lanes have just learned from each other is part of what the barrier releases.
    fence(lanes, {.released = semantics.released, .reach = Reach::Subgroup});
    poolDeviceReleases(lanes, code.subgroupSize);
}

Clock Ordering::joinOfAll(const PerLane<Clock>& clocks) const {
    Clock all = clocks[0];
    for (size_t lane = 1; lane < clocks.each.size(); ++lane)
        if (clocks.each[lane] != clocks.each[lane - 1]) all = all.joined(clocks.each[lane]);
    return all;
}

Clock Ordering::releasedToWorkgroup(Space space) {
    const PerLane<Release>& latest = releases[static_cast<size_t>(Reach::Workgroup)][static_cast<size_t>(space)];
    uint32_t& least = settledTicks[static_cast<size_t>(space)];
    if (latest.each.empty() && latest.common.tick <= least) return {};
    const uint32_t lanesEach = latest.each.empty() ? code.lanes : 1;
    std::vector<Clock::Range> own;
    Clock passedOn;
    uint32_t earliest = UINT32_MAX;
    for (uint32_t lane = 0; lane < code.lanes; lane += lanesEach) {
        const Release& release = latest[lane];
        own.push_back(Clock::range(firstThread + lane, firstThread + lane + lanesEach, bitOf(space), release.tick));
        if (lane == 0 || release.known != latest[lane - 1].known) passedOn = passedOn.joined(release.known);
        earliest = std::min(earliest, release.tick);
    }
    least = std::max(least, earliest);
    return passedOn.only(bitOf(space)).joined(Clock(own));
}

void Ordering::workgroupBarrier(const ActiveLanes& lanes, Semantics semantics) {
    fence(lanes, semantics);
    poolDeviceReleases(lanes, maxInvocations);
    unpooled = 0;
    // What one lane has learned of other workgroups holds for all that waited for it, whatever the barrier releases:
    // their stores have arrived, and this workgroup's own had no part in that.
    Clock shared = code.hasSignals ? joinOfAll(known).without(firstThread, firstThread + code.lanes) : Clock();
    observed.setAll(joinOfAll(observed));
    for (const Space space : {Space::Shared, Space::Buffer, Space::Image})
        shared = shared.joined(releasedToWorkgroup(space));
    known.common = known.common.joined(shared);
    Clock before, after = shared;
    for (Clock& clock : known.each) {
        if (clock != before) after = (before = clock).joined(shared);
        clock = after;
    }
    barrierTick = ++tick;
}

bool Ordering::hasReleased(uint32_t lane) const {
    const auto tickOf = [&](Reach reach, Space space) {
        return releases[static_cast<size_t>(reach)][static_cast<size_t>(space)][lane].tick;
    };
    const auto isReleased = [&](Space space) {
        return tickOf(Reach::Subgroup, space) != 0 || tickOf(Reach::Device, space) != 0;
    };
    return tickOf(Reach::Subgroup, Space::Shared) > settled(Space::Shared) || isReleased(Space::Buffer) ||
           isReleased(Space::Image);
}

void Ordering::send(Signal& signal, uint32_t lane, Semantics semantics) const {
    if (signal.firstThread != firstThread) signal.toWorkgroup = {};
    signal.firstThread = firstThread;
    const uint32_t thread = firstThread + lane;
    const auto add = [&](Clock& target, const Release& release, Spaces spaces) {
        if (release.tick == 0 || spaces == 0) return;
        target = target.joined(
            release.known.only(spaces).joined(Clock({Clock::range(thread, thread + 1, spaces, release.tick)})));
    };
    for (uint32_t space = 0; space < spaceCount; ++space) {
        const Release& near = releases[static_cast<size_t>(Reach::Subgroup)][space][lane];
        const Spaces bit = bitOf(static_cast<Space>(space));
        if (near.tick > settledTicks[space]) add(signal.toWorkgroup, near, bit);
        add(signal.toDevice, releases[static_cast<size_t>(Reach::Device)][space][lane], bit & onDevice);
    }
    add(signal.toWorkgroup, {tick, known[lane]}, semantics.released);
    if (semantics.reach == Reach::Device) add(signal.toDevice, {tick, known[lane]}, semantics.released & onDevice);
}

void Ordering::observe(const Signal& signal, uint32_t lane, Spaces acquired) {
    const Clock seen = signal.firstThread == firstThread ? signal.toDevice.joined(signal.toWorkgroup) : signal.toDevice;
    if (seen.empty()) return;
    observed.set(lane, code.lanes, observed[lane].joined(seen));
    if (acquired != 0) known.set(lane, code.lanes, known[lane].joined(seen.only(acquired)));
}

} // namespace muster::execute
