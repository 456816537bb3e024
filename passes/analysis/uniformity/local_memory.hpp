// Which stores reach a read of a local or private variable that stayed in memory. Worked out on demand.
#pragma once

#include "passes/analysis/integers/integers.hpp"
#include "passes/analysis/memory/memory.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace muster::analysis {

class LocalMemory {
public:
    LocalMemory(const Module& source, const Cfg& graph, const Branches& decisions, Integers& numbers, Memory& accesses);

    struct Store {
        uint32_t event;
        uint32_t block;
        Place place;
    };

    /// A part of a variable, followed through the function.
    struct Track {
        Id variable;
        std::vector<uint32_t> indices;    ///< Each is a constant or `Index::any`.
        std::vector<const Store*> stores; ///< Those that may touch it, in order.
    };
    uint32_t track(Id variable, const std::vector<uint32_t>& indices);
    /// Whether that many elements may be followed one by one. Nested arrays would multiply them without end.
    bool canTrackEach(int64_t elements) const { return elements <= 256 && tracks.size() < 16'384; }
    const Track& operator[](uint32_t track) const { return tracks[track]; }

    struct Version {
        enum Kind : uint8_t { Initial, Stored, Merged };
        Kind kind;
        uint32_t number; ///< Of the store in its track, or of the block where paths meet.
    };
    /// What the part holds before an event in a block, or at the block's end if the event is `none`.
    Version versionAt(uint32_t track, uint32_t block, uint32_t event = Cfg::none);

    /// The store with which a loop, by counting through the elements, overwrites the whole part; or null.
    const Store* fillerOf(uint32_t track, uint32_t loop);

    /// The type that the first `depth` indices lead to.
    Id typeAt(Id variable, std::span<const uint32_t> indices, size_t depth) const;

private:
    struct VariableStores {
        std::vector<Store> all;
        std::unordered_map<uint32_t, std::vector<const Store*>> byField; ///< By the first index, which may be `any`.
    };
    std::vector<const Store*> storesNear(Id variable, uint32_t field);
    std::optional<uint32_t> dominatingStore(std::span<const Store* const> stores, uint32_t block) const;
    bool countsThrough(uint32_t loop, uint32_t body, const Sum& index, Id array, uint32_t element);

    const Module& module;
    const Cfg& cfg;
    const Branches& branches;
    Integers& integers;
    std::unordered_map<Id, VariableStores> storesByVariable;
    std::vector<Track> tracks;
    std::map<std::pair<Id, std::vector<uint32_t>>, uint32_t> tracksByName;
    std::unordered_map<uint64_t, Version> entryVersions;
};

} // namespace muster::analysis
