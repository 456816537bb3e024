// The accesses to shared memory that no barrier has ordered yet, and the search for pairs among them that may race.
//
// Each access keeps the guard under which it has happened and is still unordered. A barrier that a lane passes under
// `g` takes `g` out of that lane's guards, so `if (c) write; if (c) barrier; if (c) read` comes out free of races.
#pragma once

#include "ir/module.hpp"
#include "passes/analysis/control/barrier.hpp"
#include "passes/check/races/prover/overlap.hpp"

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace muster::races {

/// For each lane, the guard under which it is here.
using Mask = std::vector<Guard>;

/// Two instructions, the earlier first, and whether their addresses depend on inputs.
using OpenPairs = std::map<std::pair<Id, Id>, bool>;

class PendingAccesses {
public:
    struct Touch {
        uint32_t offset = 0;
        Guard guard = Guard::Always;
        uint32_t firstIndex = 0; ///< Into the batch's `indices`.
        uint16_t indexCount = 0;
        uint16_t lane = 0;
    };
    /// One execution of an instruction by all its lanes.
    struct Batch {
        Id inst = Id::None;
        uint32_t region = 0;
        bool writes = false;
        bool isAtomic = false;
        /// Any invocation of its scope may make a touch, so it can race with the lane that stands for them.
        bool isCooperative = false;
        uint32_t size = 0; ///< Of each touch, in bytes.
        std::vector<Touch> touches{};
        std::vector<OpenIndex> indices{};
        uint32_t time = 0;
        uint32_t lanesOfTouch = 1; ///< For a cooperative matrix: how many lanes each touch stands for.
        Mask guardsBeforeLoop{};   ///< See `leaveLoop`.
        uint32_t endOfLoop = 0;

        Footprint footprintOf(const Touch& touch) const {
            return {touch.offset, size, std::span(indices).subspan(touch.firstIndex, touch.indexCount)};
        }
    };

    PendingAccesses(Terms& known, Budget& steps, uint32_t lanesOfSubgroup);

    void add(Batch batch);
    void pass(const analysis::BarrierEffects& barrier, const Mask& active);
    /// The lanes don't go on under these guards, so what they did needn't be compared with what comes next.
    void forget(const Mask& stopped);
    /// No run that counts satisfies this public guard.
    void ruleOut(Guard guard) { possible = terms.guards.without(possible, guard); }
    bool isAnyRunLeft() const { return possible != Guard::Never; }

    uint32_t now() const { return clock; }
    /// Whether an access from that span of time is still unordered, for lanes that go on under `active`.
    bool hasSurvivors(uint32_t from, uint32_t to, const Mask& active);
    /// Subgroup barriers since then, and until `endIsolation`, don't order what came before then, since some lanes may
    /// have left in between. Gives what `endIsolation` needs.
    uint32_t isolateSince(uint32_t time);
    void endIsolation(uint32_t earlier) { oldestOrdered = earlier; }
    /// A lane that made an access in one skipped turn leaves in another, of which its guard knows nothing. So a later
    /// subgroup barrier orders the access only if the lane passes it whichever way it leaves.
    void leaveLoop(uint32_t since, const Mask& guardsBeforeLoop);

    const OpenPairs& finish();

    bool reliesOnReconvergence = false;

private:
    /// Under these guards, a lane has taken a step of a barrier for all its accesses before `time`.
    struct Step {
        uint32_t time = 0;
        Mask guards{};
        bool needsAcquire = false;
    };
    struct SubgroupBarrier {
        Step step;
        uint32_t time;
        uint32_t oldest; ///< The earliest access that it orders.
    };
    /// Neighbouring touches with one footprint, and its bounds.
    struct Run {
        std::span<const Touch> touches;
        int64_t begin, end;
    };
    static std::vector<Run> runsOf(const Batch& batch);
    Step follow(const Step& earlier, const Mask& active);
    void retire(const Step& step);
    void compare();
    void compareNumbers(const std::vector<const Batch*>& ofRegion);
    void compareOpen(const Batch& first, const Batch& second);
    bool mayConflict(const Batch& first, const Batch& second) const;
    bool comparePair(const Batch& first, const Touch& a, const Batch& second, const Touch& b,
                     const Overlap& overlap = {});
    bool areOrderedInSubgroup(const Batch& first, const Touch& a, const Batch& second, const Touch& b);

    Terms& terms;
    Budget& budget;
    uint32_t subgroupSize;
    std::vector<Batch> batches; ///< By time.
    uint32_t clock = 0;
    uint32_t compared = 0; ///< Batches before this time have been compared with each other.
    Guard possible = Guard::Always;
    /// The latest of each, for the workgroup and for the subgroup.
    Step wideRelease, narrowRelease, wideArrival, wideWait;
    uint32_t oldestOrdered = 0;
    std::vector<SubgroupBarrier> subgroupBarriers;
    OpenPairs open;
};

} // namespace muster::races
