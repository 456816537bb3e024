// What the branches of a function decide.
#pragma once

#include "ir/cfg.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace muster::analysis {

/// An integer comparison that holds, with `>` and `>=` turned around.
struct Comparison {
    enum Kind : uint8_t { Less, LessOrEqual, Equal, NotEqual };
    Kind kind;
    bool isSigned;
    Id left;
    Id right;

    /// For operands with these low 32 bits.
    bool holdsFor(uint64_t leftBits, uint64_t rightBits) const;
};

/// What `condition` being `truth` says, if it is an integer comparison or the negation of one.
std::optional<Comparison> comparisonOf(const Module& module, Id condition, bool truth = true);

/// Whether a loop never goes round by this edge. A `do … while (false)` has to keep its back edge to be valid.
bool isDeadBackEdge(const Module& module, const Cfg& cfg, uint32_t from, uint32_t to);

class Branches {
public:
    Branches(const Module& source, const Cfg& graph);

    /// The condition or selector that a block ends on; None if it has no choice to make.
    Id conditionOf(uint32_t block) const;

    struct Guard {
        Id condition;
        bool truth;
        uint32_t block; ///< The one that tests it.
    };
    /// The nearest conditions that are known on the edge from `block` to `target`, or in `block` if that is `none`.
    /// Those that are tested before the block `first` are left out.
    std::vector<Guard> guards(uint32_t block, uint32_t target = Cfg::none, uint32_t first = 0) const;
    /// A boolean's value on an edge, if it is certain.
    std::optional<bool> truthOn(Id value, uint32_t block, uint32_t target) const;

    /// Where control that comes from `from` into `block` is certain to go: a flag that is set on that edge is tested,
    /// or a loop's first test is between constants.
    struct Shortcut {
        uint32_t test; ///< `block`, or the one successor of a loop's header.
        uint32_t target;
    };
    std::optional<Shortcut> shortcut(uint32_t from, uint32_t block) const;

    /// An edge into a block, with a number for what it brings.
    struct Arrival {
        uint32_t from;
        uint64_t outcome;
    };
    /// The blocks whose branches decide which outcome arrives at `join`. At a loop's merge block, going round again is
    /// an outcome of its own.
    std::vector<uint32_t> syncDependences(uint32_t join, std::span<const Arrival> arrivals);
    /// The reachable forward edges into a block, all with one outcome.
    std::vector<Arrival> arrivalsAt(uint32_t join) const;

    /// The header whose merge block this is, or `none`.
    uint32_t headerOf(uint32_t merge) const { return headers[merge]; }
    /// The block with a loop's back edge, or `none` if the loop never goes round.
    uint32_t latchOf(uint32_t header) const;
    /// The one reachable block that leads to `block`, or `none`.
    uint32_t onlyPredecessor(uint32_t block) const;

private:
    Id incomingValue(Id value, uint32_t from, uint32_t block) const;

    const Module& module;
    const Cfg& cfg;
    std::vector<uint32_t> headers;
    std::vector<uint32_t> farthest; ///< By header: the last block that its construct branches to.

    struct Mark {
        uint32_t search = 0;
        bool isFixed = false;
        uint64_t outcome = 0;
    };
    std::vector<Mark> marks;
    uint32_t searches = 0;
};

} // namespace muster::analysis
