// Finds races in one run, with no search over schedules. Each cell of memory remembers its latest store and a few of
// the other accesses. A new access races with those that conflict with it and that `Ordering` doesn't put before it.
//
// Whether a race does harm depends on where the value that was read goes. If the store comes first, the load taints its
// result. If the load comes first, its value is gone by the time that the race shows. So the store is noted in a
// `Foresight`, and the dispatch is run again: then the load knows what is coming.
#pragma once

#include "passes/execute/run/device_memory.hpp"

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace muster::execute {

struct Foresight {
    struct Store {
        Stamp stamp;
        Clock known;
        uint32_t settled, latestBarrier;
    };
    /// The storage's id, the first thread of its workgroup if it is an area, and the cell.
    struct Place {
        uint32_t storage, firstThread;
        uint64_t cell;
        bool operator==(const Place&) const = default;
    };
    struct HashOfPlace {
        size_t operator()(const Place& place) const {
            return place.cell + (size_t{place.firstThread} << 20) + (size_t{place.storage} << 52);
        }
    };

    bool isComplete = false; ///< This is the second run.
    std::unordered_map<Place, std::vector<Store>, HashOfPlace> stores;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> countBySteps;
};

/// One lane's access to one scalar or texel.
struct Access {
    const View& view;
    Storage& storage;
    uint64_t offset; ///< In the storage.
    uint32_t bytes;
    uint32_t lane;
};

/// 0 within a subgroup, 1 within a workgroup, and 2 between workgroups.
inline uint32_t distanceOf(const Stamp& a, const Stamp& b, uint32_t laneBits, uint32_t subgroupSize) {
    const uint32_t difference = a.thread ^ b.thread;
    return difference >> laneBits != 0 ? 2 : difference >= subgroupSize ? 1 : 0;
}

/// Of all the unordered readers of a cell, two are kept that are as far apart as possible: in different workgroups, or
/// else in different subgroups. Whichever barrier then orders a store after both has ordered it after the others too.
template <class IsSuperseded>
void keepReader(Stamp* pair, const Stamp& now, uint32_t laneBits, uint32_t subgroupSize, IsSuperseded isSuperseded) {
    if (isSuperseded(pair[0]))
        pair[0] = now;
    else if (distanceOf(pair[0], now, laneBits, subgroupSize) >= distanceOf(pair[0], pair[1], laneBits, subgroupSize) ||
             isSuperseded(pair[1]))
        pair[1] = now;
}

/// The detector's work for the usual access, with all that a step's lanes have in common looked up once: one cell of
/// real memory, no atomics or taints near it, and no order but that of workgroup barriers. Where there is more to it,
/// or where it races, a function gives false and changes nothing.
struct QuickDetector {
    [[gnu::always_inline]] bool read(uint64_t offset, uint32_t lane) const {
        const ShadowPage& page = pageAt(offset);
        if (page.reads == nullptr || !isPlain(page, offset)) return false;
        const Stamp now = stampOf(lane);
        const Stamp store = page.writes != nullptr ? page.writes[cellAt(offset)] : Stamp{};
        if (store.tick == 0 ? startsUnwritten : !isBefore(store, now, settled)) return false;
        keepReader(page.reads + 2 * cellAt(offset), now, laneBits, subgroupSize,
                   [&](const Stamp& earlier) { return isBefore(earlier, now, superseded); });
        return true;
    }

    [[gnu::always_inline]] bool write(uint64_t offset, uint32_t lane) const {
        const ShadowPage& page = pageAt(offset);
        if (page.writes == nullptr || !isPlain(page, offset)) return false;
        const Stamp now = stampOf(lane);
        const Stamp* loads = page.reads != nullptr ? page.reads + 2 * cellAt(offset) : nullptr;
        Stamp& store = page.writes[cellAt(offset)];
        if (!isBefore(store, now, settled) ||
            (loads != nullptr && !(isBefore(loads[0], now, settled) && isBefore(loads[1], now, settled))))
            return false;
        store = now;
        return true;
    }

    const ShadowPage& pageAt(uint64_t offset) const { return pages[(offset >> cellBits) / ShadowPage::cells]; }
    uint64_t cellAt(uint64_t offset) const { return (offset >> cellBits) % ShadowPage::cells; }
    Stamp stampOf(uint32_t lane) const { return {start.thread + lane, start.tick, start.step, start.turns}; }
    bool isPlain(const ShadowPage& page, uint64_t offset) const {
        return page.atomics == nullptr && page.taints == nullptr && offset >> cellBits << cellBits == offset;
    }
    bool isBefore(const Stamp& earlier, const Stamp& now, uint32_t tick) const {
        return earlier.tick == 0 || earlier.thread == now.thread ||
               (earlier.tick < tick && (earlier.thread ^ now.thread) >> laneBits == 0);
    }

    const ShadowPage* pages;
    Stamp start;
    uint32_t cellBits, laneBits, subgroupSize;
    uint32_t settled, superseded;
    bool startsUnwritten;
};

class RaceDetector {
public:
    RaceDetector(const Code& source, const Ordering& order, FaultLog& log, Foresight& ahead, DeviceMemory& device);

    /// The accesses that follow belong to this step. The stamp is that of lane 0.
    void begin(const Stamp& stamp) {
        start = stamp;
        step = &code.steps[stamp.step];
    }
    /// For scalars of that size in real memory; nothing if the step needs more.
    std::optional<QuickDetector> quickly(const View& view, Storage& storage, uint32_t bytes) const;
    /// Each gives the taint of what was read.
    Taint read(const Access& access);
    /// `isEqual` says that it stores the value that is there.
    void write(const Access& access, bool isEqual, Taint value);
    Taint update(const Access& access, Taint operand);

private:
    Stamp stampOf(const Access& access) const {
        return {start.thread + access.lane, start.tick, start.step, start.turns};
    }
    bool isOfThisWorkgroup(const Stamp& stamp) const { return stamp.thread - start.thread < code.lanes; }
    bool isOneInvocation(const Stamp& earlier, const Stamp& later) const;
    bool precedes(const Stamp& earlier, const Access& access) const;
    void remember(Stamp* pair, const Access& access) const;
    uint32_t supersededBelow(Space space) const;

    Taint checkRead(const Access& access, const ShadowPage& page, uint64_t cell);
    Taint readAfterWrite(const Access& access, const Stamp& store, uint64_t cell);
    Taint readBeforeWrite(const Access& access, uint64_t cell);
    void checkEarlierReads(const Access& access, const ShadowPage& page, uint64_t cell, bool isRepeated);
    Taint writeAfterWrite(const Access& access, const Stamp& store);
    Taint checkEarlierStores(const Access& access, const ShadowPage& page, uint64_t cell, bool isEqual);
    void foresee(const Access& access, const Stamp& load, uint64_t cell);
    bool hasSeenAtomic(const Access& access, const ShadowPage& page, uint64_t cell, const Stamp& atomic) const;
    bool isPolled(const Stamp& load, const Stamp& store) const;
    Foresight::Place placeOf(const Access& access, uint64_t cell) const;
    Incident raceOf(const Access& access, const Stamp& first, const Stamp& second, Harmless harmless) const;
    Taint suspectRace(const Access& access, const Stamp& first, const Stamp& second);

    const Code& code;
    const Ordering& ordering;
    FaultLog& faults;
    Foresight& foresight;
    DeviceMemory& memory;
    Stamp start;
    const Step* step = nullptr;
};

} // namespace muster::execute
