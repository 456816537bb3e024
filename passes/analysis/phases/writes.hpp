// Which writes a read of shared or device memory may meet.
#pragma once

#include "passes/analysis/phases/phases.hpp"
#include "passes/analysis/phases/write_tree.hpp"

namespace muster::analysis {

class Writes {
public:
    Writes(const Module& source, const Cfg& graph, Integers& numbers, Memory& accesses, Phases& stretches);

    /// An instruction that, in any workgroup, may write where the read goes; or None.
    Id anyWrite(uint32_t read, const Place& place);

    struct Race {
        Id write;
        Phases::Route route;
    };
    /// A write of the same workgroup that no barrier orders against the read, given that the read's address is uniform.
    std::optional<Race> raceWith(uint32_t read, const Place& place);

    /// Whether something is written on the device that only its binding keeps apart from the place.
    bool hasOtherBindings(const Place& place) const;

private:
    struct Region {
        std::vector<const Located*> members;
        std::array<std::optional<WriteTree>, 2> trees; ///< By place; and by phase, then place.
    };
    static uint64_t anyRegion(Space space) { return isOnDevice(space) ? 0 : static_cast<uint64_t>(space); }
    uint64_t regionOf(const Place& place) const;
    Located locate(uint32_t event, const Place& place);
    bool mayOverlap(const Located& read, const Located& write, const Integers::Distance& distance) const;
    const Located* findWrite(const Located& read, bool inPhaseOnly, const Integers::Distance& distance);
    uint32_t loopOfAddress(const Located& read) const;
    std::optional<int64_t> distanceOf(const Symbol& symbol, uint32_t loop, Phases::Route route) const;

    const Module& module;
    const Cfg& cfg;
    Integers& integers;
    Memory& memory;
    Phases& phases;
    std::vector<Located> writes;
    std::vector<uint32_t> writeOfEvent;
    std::map<uint64_t, Region> regions;
};

} // namespace muster::analysis
