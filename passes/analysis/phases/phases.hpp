// The stretches of an entry point between its barriers.
#pragma once

#include "passes/analysis/control/branches.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/memory/memory.hpp"

#include <functional>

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
        bool goesRound = false;     ///< Any loop.
        uint32_t backEdges = 0;     ///< Of the loop that was asked about: 0, 1, or 2 for more and for those around it.
        bool passesBarrier = false; ///< Then what is missing is the release of the memory.
    };
    /// The nearest write that `conflicts` accepts, of those that some path joins to the read without a release of the
    /// read's space and then a control barrier.
    std::optional<std::pair<uint32_t, Route>>
    findUnordered(uint32_t read, uint32_t loop, const std::function<bool(uint32_t write, Route)>& conflicts);
    /// By all calls of `findUnordered`.
    size_t stepsSearched() const { return searched; }

private:
    struct Edge {
        uint32_t block;
        uint32_t loop; ///< For a back edge, its header; else `none`.
    };
    /// Which of the steps of synchronization an instruction takes.
    struct Steps {
        bool releases = false;
        bool arrives = false;
        bool waits = false;
    };
    Steps stepsOf(const Memory::Event& event, Space space) const;
    std::vector<uint32_t> numberEvents(Space space) const;

    const Module& module;
    const Cfg& cfg;
    const Workgroup& workgroup;
    const Memory& memory;
    /// Without the paths that a flag or a loop's first test rules out.
    std::vector<std::vector<Edge>> successors, predecessors;
    std::array<std::vector<uint32_t>, 8> numbers;

    struct Visit {
        uint32_t search = 0;
        uint64_t states = 0;
    };
    std::vector<Visit> visits;
    uint32_t searches = 0;
    size_t searched = 0;
};

} // namespace muster::analysis
