// Loops in which each invocation starts from its own value and takes in those of all the others:
//
//     words[me] = all;                  every cell now holds its owner's first value
//     barrier();
//     for (step = 1; step < 8; ++step)
//         all |= words[(me + step) % 8];
//
// `all` varies until the last turn. But the order of such an operation doesn't matter, so all end with one value if
// all take in the same cells, each counting its own. That is found out by trying each invocation. A cell's owner may
// also be a subgroup, for which one invocation stores what they all have.
#pragma once

#include "passes/analysis/uniformity/uniformity.hpp"
#include "passes/check/barriers/id_table.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace muster::analysis {

class Gathers {
public:
    Gathers(const Module& source, const Cfg& graph, const Workgroup& shape)
        : module(source), cfg(graph), workgroup(shape) {}

    /// The phis of a loop that are the same for all once it has ended, and that nothing else uses before that.
    std::vector<Id> totalsOf(uint32_t loop, IdTable& table, const IdTable::Turn& turn);

private:
    struct Gather {
        Id total; ///< The phi.
        Id own;
        Id combination;
        Id load;
    };
    /// The store of the own values.
    struct Publication {
        Id store;
        bool isBySubgroup;
    };
    std::optional<Gather> gatherOf(Id phi, uint32_t loop) const;
    bool isPlainLoop(uint32_t loop, const Gather& gather, const IdTable::Turn& turn) const;
    std::optional<Publication> publicationBefore(uint32_t loop, const Gather& gather, IdTable& table);
    bool picksOnePerSubgroup(uint32_t header, uint32_t block, IdTable& table) const;
    bool isUndisturbed(Id access, Id array);
    bool takesInTheSameCells(const Gather& gather, const Publication& publication, IdTable& table,
                             const IdTable::Turn& turn) const;

    /// Made for the first loop that looks like one of these.
    struct Analyses {
        Analyses(const Module& module, const Cfg& cfg, const Workgroup& workgroup)
            : uniformity(module, cfg, workgroup), memory(module, cfg, uniformity.parts),
              phases(module, cfg, workgroup, uniformity.branches, memory) {}

        Uniformity uniformity;
        Memory memory;
        Phases phases;
    };

    const Module& module;
    const Cfg& cfg;
    const Workgroup& workgroup;
    std::optional<Analyses> analyses;
};

} // namespace muster::analysis
