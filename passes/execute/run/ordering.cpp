#include "passes/execute/run/ordering.hpp"

#include <algorithm>

namespace muster::execute {

void Ordering::start(uint32_t firstThreadOfWorkgroup) {
    firstThread = firstThreadOfWorkgroup;
    tick = barrierTick = 1;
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

void Ordering::subgroupBarrier(const ActiveLanes& lanes) {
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

void Ordering::workgroupBarrier() {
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
    const auto& anyReach = releases[static_cast<size_t>(Reach::Subgroup)];
    return anyReach[static_cast<size_t>(Space::Shared)][lane].tick > settled(Space::Shared) ||
           anyReach[static_cast<size_t>(Space::Buffer)][lane].tick != 0 ||
           anyReach[static_cast<size_t>(Space::Image)][lane].tick != 0;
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
    constexpr Spaces onDevice = bitOf(Space::Buffer) | bitOf(Space::Image);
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
