// Which writes a read of shared or device memory may meet.
#pragma once

#include "passes/analysis/phases/ownership.hpp"
#include "passes/analysis/phases/phases.hpp"
#include "passes/analysis/phases/write_tree.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace muster::analysis {

constexpr uint32_t allBits = UINT32_MAX;

/// The bits that an atomic instruction may change. `atomicOr(x, 0)` changes none, and is a load.
uint32_t bitsChangedByAtomic(const Module& module, Integers& integers, Id inst);

/// The scalar that an instruction compares with a constant; None if it is no such comparison.
Id comparedWithConstant(const Module& module, Id inst);

/// What matters about a value that is read.
struct ReadAspect {
    uint32_t bits = allBits;
    Id comparison = Id::None; ///< If it is set, only the outcome of this comparison of the value with a constant.
};

class Writes {
public:
    Writes(const Module& source, const Cfg& graph, Parts& valueParts, Integers& numbers, Memory& accesses,
           Phases& stretches);

    /// A part of what a load, an atomic or an image instruction gives. Only writes that may change its aspect count.
    struct Read {
        Part part;
        ReadAspect aspect;
        Located place;
    };
    Read prepare(Part part, const Place& place, ReadAspect aspect = {});

    /// An instruction that, in any workgroup, may write where the read goes; or None.
    Id anyWrite(const Read& read);
    bool mayBeWrittenEarlier(const Read& read);
    bool mayBeWrittenInPhase(const Read& read);

    bool addressDependsOnWorkgroup(const Read& read) { return ownership.dependsOnWorkgroup(read.place); }
    /// A write that, by the look of its address, another workgroup may make where this one reads; or None.
    Id writeOfOtherWorkgroup(const Read& read);

    struct Race {
        Id write;
        Phases::Route route;
    };
    /// A write of the same workgroup that no barrier orders against the read, given that the read's address is uniform.
    std::optional<Race> raceWith(const Read& read);

    /// Whether something is written on the device that only another binding, or another address, keeps from the read.
    bool reliesOnSeparateBindings(const Read& read) const;

private:
    struct Region {
        std::vector<const Located*> members;
        std::array<std::optional<WriteTree>, 2> trees; ///< By place; and by phase, then place.
    };
    using Filter = std::function<bool(const Located& write)>;

    Located locate(uint32_t event, const Place& place);
    uint64_t sourcesOfAddress(Id address);
    bool mayOverlap(const Located& read, const Located& write, const Integers::Distance& distance) const;
    const Located* findWrite(const Read& read, bool inPhaseOnly, const Integers::Distance& distance,
                             const Filter& counts = {});
    std::optional<int64_t> distanceAnywhere(const Symbol& symbol) const;
    Id instOf(const Located* write) const { return write ? memory.events()[write->event].inst : Id::None; }

    // races.cpp
    bool mayChange(const Read& read, const Located& write);
    bool carriesBitsOf(const Read& read, Id stored);
    struct Decision;
    Decision firstDecisionOn(const Read& read);
    bool confirms(const Read& read, const Decision& decision, bool outcome, Id stored) const;
    uint32_t loopOfAddress(const Located& read) const;
    std::optional<int64_t> distanceOf(const Symbol& symbol, uint32_t loop, Phases::Route route) const;
    bool branchesOn(uint32_t block, Part read);

    const Module& module;
    const Cfg& cfg;
    Parts& parts;
    Integers& integers;
    Memory& memory;
    Phases& phases;
    Ownership ownership;
    std::vector<Located> writes;
    std::vector<uint32_t> writeOfEvent;
    std::map<uint64_t, Region> regions;
    std::map<std::vector<uint32_t>, size_t> addressSourceNumbers;
    size_t ownershipTests = 0;
};

} // namespace muster::analysis
