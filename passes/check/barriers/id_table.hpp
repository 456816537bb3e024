// What each invocation of a workgroup computes from its ids and from constants alone. The workgroup's id is unknown.
#pragma once

#include "ir/cfg.hpp"
#include "passes/analysis/control/workgroup.hpp"

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

namespace muster::analysis {

/// A value for each invocation; empty if it isn't known.
using Column = std::vector<uint64_t>;

bool areAllEqual(const Column& values);

class IdTable {
public:
    /// Nothing says which local ids a subgroup holds, so a table knows one kind of id. That is the local ids if
    /// `subgroups` is 0. Otherwise it is the ids within and of the subgroups, which are full and have that size.
    IdTable(const Module& source, const Cfg& graph, const Workgroup& shape, uint32_t subgroups);

    Column columnOf(Id value);

    /// What a loop computes in each turn from counters that start at known values.
    struct Turn {
        struct Counter {
            Id phi;
            Id start;
            Id next;
        };
        std::vector<Counter> counters{};
        std::vector<Id> values{};     ///< In the order of the code.
        std::vector<Id> conditions{}; ///< Those of them that branches test.
        /// Conditions that every turn tests, with the outcome that leaves the loop.
        std::vector<std::pair<Id, bool>> exits{};
        bool usesIds = false;
    };
    Turn turnOf(uint32_t loop);
    /// Calls `visit` for each turn, with the columns as they are in it, until an exit lets all out: that is the last
    /// turn. False if `visit` gives false before that, or no such turn comes soon enough.
    bool run(const Turn& turn, const std::function<bool(bool isLast)>& visit);

    /// The scalars outside the turns that are the same for all, and that value.
    std::vector<std::pair<Id, uint64_t>> common;
    const uint32_t subgroupSize;

private:
    void set(Part part, Column column);
    bool isComputed(Id inst) const;
    Column idsIn(Part load);
    Column resultsOf(Part part);

    const Module& module;
    const Cfg& cfg;
    const Workgroup& workgroup;
    Parts parts;
    std::unordered_map<uint64_t, Column> table;
    uint64_t loopSteps = 0;
};

} // namespace muster::analysis
