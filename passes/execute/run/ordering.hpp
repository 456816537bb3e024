// Which accesses happen before which.
//
// A workgroup has one counter, the *tick*, which each release advances and with which each access is stamped. Each lane
// *knows* a clock. An access happened before a lane's present if its tick is below what that clock has for its thread.
//
//     lane 0:  store (tick 4)   release (tick 5)   barrier
//     lane 1:                                      barrier: now knows {lane 0: 5}   load: 4 < 5, so no race
//
// A release only puts aside what the lane knows, with its own tick. Something else has to carry that to another lane:
// a control barrier, or an atomic or a flag that the other lane observes, and then acquires.
#pragma once

#include "passes/execute/run/clock.hpp"
#include "passes/execute/run/lanes.hpp"

#include <array>
#include <vector>

namespace muster::execute {

/// What the writers of an atomic or a flag had released.
struct Signal {
    Clock toDevice;
    Clock toWorkgroup;
    uint32_t firstThread = 0; ///< Of that workgroup.
};

class Ordering {
public:
    explicit Ordering(const Code& source) : code(source) {}
    void start(uint32_t firstThreadOfWorkgroup);

    uint32_t now() const { return tick; }
    /// All lanes know all the accesses of this workgroup before this tick.
    uint32_t settled(Space space) const { return settledTicks[static_cast<size_t>(space)]; }
    /// The tick of the latest workgroup barrier, whatever it released.
    uint32_t latestBarrier() const { return barrierTick; }
    const Clock& knownTo(uint32_t lane) const { return known[lane]; }

    /// Whether no lane knows more than what is settled, as in a shader that has only workgroup barriers.
    bool isEven(Space space) const {
        return known.each.empty() &&
               known.common.isWithin({firstThread, firstThread + code.lanes, settledTicks}, space);
    }

    void fence(const ActiveLanes& lanes, Semantics semantics);
    /// With its fence.
    void subgroupBarrier(const ActiveLanes& lanes, Semantics semantics);
    /// With its fence, for all lanes.
    void workgroupBarrier(const ActiveLanes& lanes, Semantics semantics);

    /// Before an atomic that releases, and after it has got its stamp.
    void advance() { ++tick; }
    /// Adds what the lane has released, before or with this write.
    void send(Signal& signal, uint32_t lane, Semantics semantics) const;
    bool hasReleased(uint32_t lane) const;
    void observe(const Signal& signal, uint32_t lane, Spaces acquired);

private:
    /// A value for each lane, which is kept once as long as all have the same.
    template <class T>
    struct PerLane {
        const T& operator[](uint32_t lane) const { return each.empty() ? common : each[lane]; }
        void setAll(T value) {
            common = std::move(value);
            each.clear();
        }
        void set(uint32_t lane, uint32_t laneCount, const T& value) {
            if (each.empty() && value == common) return;
            if (each.empty()) each.assign(laneCount, common);
            each[lane] = value;
        }
        T common{};
        std::vector<T> each;
    };
    struct Release {
        uint32_t tick = 0;
        Clock known;
        bool operator==(const Release&) const = default;
    };

    void acquire(const ActiveLanes& lanes, Spaces spaces);
    Clock releasedToWorkgroup(Space space);
    void poolDeviceReleases(const ActiveLanes& lanes, uint32_t groupSize);
    Clock joinOfAll(const PerLane<Clock>& clocks) const;

    const Code& code;
    uint32_t firstThread = 0;
    uint32_t tick = 1;
    uint32_t barrierTick = 1;
    Spaces unpooled = 0; ///< Those that some lane has released to the device since the latest workgroup barrier.
    std::array<uint32_t, spaceCount> settledTicks{};
    PerLane<Clock> known;
    PerLane<Clock> observed; ///< Seen in atomics and flags. An acquire makes it known.
    /// Each lane's latest release with at least that reach, by space.
    std::array<std::array<PerLane<Release>, spaceCount>, reachCount> releases;
};

} // namespace muster::execute
