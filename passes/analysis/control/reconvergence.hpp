#pragma once

#include "ir/cfg.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace muster::analysis {

/// Where the invocations that a branch has split are together again: at the merge block or continue target of the
/// innermost construct that none of its paths leaves.
///
///     for (…) {
///         if (a) { … }            meet at the end of the `if`
///         if (b) continue;        meet at the end of the iteration
///         if (c) break;           meet after the loop, so they are apart in all later iterations
///         if (d) return;          never meet again
///     }
///
/// Two paths that run into the same block earlier have not reconverged there, since SPIR-V promises that only for merge
/// blocks and continue targets. One sweep from the last block to the first notes, for each block, the first exit of
/// each kind that lies ahead of it. A branch's split then starts as its own construct, and widens for each such exit
/// that lies inside it.
class Reconvergence {
public:
    /// `deadEnds` are blocks, in ascending order, after which an invocation never comes out: they count as returns.
    Reconvergence(const Module& module, const Cfg& graph, std::span<const uint32_t> deadEnds = {});

    enum class Exit : uint8_t { None, SwitchBreak, Continue, LoopBreak, Return };

    /// The invocations are apart in the blocks before `end` that they can reach from the branch.
    struct Split {
        uint32_t end = Cfg::none;       ///< `none`: they never meet again.
        uint32_t loop = Cfg::none;      ///< The loop that ends there, if some of them may go round it again.
        Exit exit = Exit::None;         ///< The farthest way out that they may take.
        uint32_t exitBlock = Cfg::none; ///< The first block that takes it.
    };
    Split splitAt(uint32_t block) const;

private:
    /// The first block of each kind that a forward path leads to; `none` if there is none.
    struct Ahead {
        uint32_t switchBreak = Cfg::none; ///< These are of the innermost switch or loop.
        uint32_t loopContinue = Cfg::none;
        uint32_t loopBreak = Cfg::none;
        uint32_t backEdge = Cfg::none;
        uint32_t functionReturn = Cfg::none;
    };

    const Cfg& cfg;
    std::vector<Ahead> ahead;
};

} // namespace muster::analysis
