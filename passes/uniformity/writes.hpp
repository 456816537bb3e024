// Which writes a read of shared or device memory may meet.
#pragma once

#include "passes/uniformity/integers.hpp"
#include "passes/uniformity/intervals.hpp"

namespace muster::uniform {

class Writes {
public:
    Writes(const Module& source, const Cfg& graph, Integers& numbers, Memory& accesses, Intervals& stretches);

    /// An instruction that, in any workgroup, may write where the read goes; or None.
    Id anyWrite(uint32_t read, const Place& place);

    struct Race {
        Id write;
        Intervals::Route route;
    };
    /// A write of the same workgroup that no barrier orders against the read, given that the read's address is uniform.
    std::optional<Race> raceWith(uint32_t read, const Place& place);

    /// Whether something is written on the device that only its binding keeps apart from the place.
    bool hasOtherBindings(const Place& place) const;

private:
    /// A place, ready for comparing.
    struct Located {
        uint32_t event = 0;
        uint32_t interval = 0;
        uint64_t region = 0; ///< Different ones don't overlap, except for `anyRegion`.
        uint64_t object = 0; ///< Indices can be compared within one; 0 if it is unknown.
        bool isOpaque = false;
        bool isReadOnly = false;
        std::vector<std::optional<Sum>> indices{};
        std::vector<std::pair<size_t, Sum>> otherForms{}; ///< Of some of the indices.
    };
    struct Region {
        uint64_t object = 0;                               ///< 0 unless all its writes are to one.
        std::map<uint32_t, std::vector<uint32_t>> byField; ///< By the first index; then in the order of intervals.
    };
    static uint64_t anyRegion(Space space) { return isOnDevice(space) ? 0 : static_cast<uint64_t>(space); }
    uint64_t regionOf(const Place& place) const;
    Located locate(uint32_t event, const Place& place);
    bool mayOverlap(const Located& read, const Located& write, const Integers::Drift& drift) const;
    const Located* findWrite(const Located& read, bool inIntervalOnly, const Integers::Drift& drift) const;
    uint32_t loopOfAddress(const Located& read) const;
    std::optional<int64_t> driftOf(const Symbol& symbol, uint32_t loop, Intervals::Route route) const;

    const Module& module;
    const Cfg& cfg;
    Integers& integers;
    Memory& memory;
    Intervals& intervals;
    std::vector<Located> writes;
    std::vector<uint32_t> writeOfEvent;
    std::map<uint64_t, Region> regions;
};

} // namespace muster::uniform
