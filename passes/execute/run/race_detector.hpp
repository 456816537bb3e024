// Finds races in one run, with no search over schedules. Each cell of memory remembers its latest store and a few of
// the other accesses. A new access races with those that conflict with it and that `Ordering` doesn't put before it.
//
// Whether a race does harm depends on where the value that was read goes. If the store comes first, the load taints its
// result. If the load comes first, its value is gone by the time that the race shows. So the store is noted in a
// `Foresight`, and the dispatch is run again: then the load knows what is coming.
#pragma once

#include "passes/execute/run/device_memory.hpp"

#include <map>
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

class RaceDetector {
public:
    RaceDetector(const Code& source, const Ordering& order, FaultLog& log, Foresight& ahead, DeviceMemory& device);

    /// The accesses that follow belong to this step. The stamp is that of lane 0.
    void begin(const Stamp& stamp) {
        start = stamp;
        step = &code.steps[stamp.step];
    }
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
    uint32_t distance(const Stamp& a, const Stamp& b) const;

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
