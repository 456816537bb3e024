// Phases: the stretches of an entry point between its barriers.
//
// Two accesses by different invocations are ordered if every path from the first to the second takes three steps, in
// this order. `barrier()` takes all three at once for shared memory; a buffer needs a memory barrier for the first.
//
//     access ── release ── arrive ── wait ── access
#pragma once

#include "passes/analysis/control/branches.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/memory/memory.hpp"

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace muster::analysis {

class Phases {
public:
    Phases(const Module& source, const Cfg& graph, const Workgroup& shape, const Branches& branches,
           const Memory& accesses);

    /// Two events have the same number if a path may lead from one to the other without a barrier that orders the
    /// space. With `Space::Other`, every control barrier of the workgroup counts.
    uint32_t numberOf(uint32_t event, Space space);

    /// How a write was reached from a read.
    struct Route {
        bool isLater = false;
        bool goesRound = false; ///< Any loop.
        /// Of the loop that was asked about: 0, 1, or 2 for more and for those of the loops around it.
        uint32_t backEdges = 0;
        bool passesBarrier = false;    ///< Then what is missing is the release of the memory.
        std::optional<bool> outcome{}; ///< Of the deciding branch, if the route passed that before any back edge.
    };
    struct Query {
        uint32_t read;
        uint32_t loop;
        std::function<bool(uint32_t write, Route)> conflicts;
        /// Whether a block's branch waits for the read's value, which is as good as a release of that read.
        std::function<bool(uint32_t block)> completesRead;
        uint32_t decidingBlock;
    };
    /// The nearest write that conflicts, of those that some path joins to the read without all three steps.
    std::optional<std::pair<uint32_t, Route>> findUnordered(const Query& query);
    /// By all calls of `findUnordered`.
    size_t stepsSearched() const { return searched; }

private:
    struct Edge {
        uint32_t block;
        uint32_t loop; ///< For a back edge, its header; else `none`.
        bool isTrue;   ///< It leaves a conditional branch by the true target.
    };
    /// Which of the three steps an instruction takes.
    struct Steps {
        bool releases = false;
        bool arrives = false;
        bool waits = false;
    };
    /// Where a search stands.
    struct State {
        static constexpr uint32_t stepCount = 3;
        static constexpr size_t kinds = stepCount * 3 * 3 * 2 * 2 * 2;
        uint32_t block;
        uint32_t event; ///< Forwards it is the next one; backwards, the one after the next.
        uint32_t stepsTaken;
        Route route;

        /// Below `kinds`. A block is searched once for each.
        size_t kind() const;
    };
    Steps stepsOf(uint32_t event, Space space) const;
    bool isAcquiredAfter(uint32_t release, Space space) const;
    std::vector<uint32_t> numberEvents(Space space) const;

    const Module& module;
    const Cfg& cfg;
    const Workgroup& workgroup;
    const Memory& memory;
    /// Without the paths that a flag or a loop's first test rules out.
    std::vector<std::vector<Edge>> successors, predecessors;
    std::array<std::vector<uint32_t>, 8> numbers; ///< By space, then event.

    struct Visit {
        uint32_t search = 0;
        std::bitset<State::kinds> kinds{};
    };
    std::vector<Visit> visits; ///< By block.
    uint32_t searches = 0;
    size_t searched = 0;
};

} // namespace muster::analysis
