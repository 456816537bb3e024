// The faults of a run, and the values that may become one.
//
// Reading memory that nothing has written, or that another invocation is writing, is wrong only if the value is then
// used. So the read is noted as a *suspect*, and the value carries a *taint* that names it. Taints spread through
// arithmetic, variables and shared memory. When one reaches a buffer, a branch or an address, its suspects are faults.
#pragma once

#include "passes/execute/code.hpp"

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace muster::execute {

/// Ends a run.
struct Halt {
    Ending ending;
    Id at = Id::None;
};

/// One execution of a step by one invocation.
struct Stamp {
    uint32_t thread = 0; ///< The workgroup's place in the dispatch, with the lane in the low bits.
    uint32_t tick = 0;   ///< Of its workgroup's clock, which starts at 1. So 0 is no stamp.
    uint32_t step = 0;
    uint32_t turns = 0; ///< Of the loops around it; see `bitsPerTurn`.
    bool operator==(const Stamp&) const = default;
};

/// The turns of the innermost loops share a word. One that doesn't fit its part is kept as 0.
constexpr uint32_t maxLoopsInStamp = 8;
constexpr uint32_t bitsPerTurn(uint32_t depth) { return 32 / std::min(depth, maxLoopsInStamp); }

/// A `Fault`, in the terms of the run.
struct Incident {
    FaultKind kind = FaultKind::Race;
    Harmless harmless = Harmless::No;
    Use use = Use::None;
    Fault::Bound bound = Fault::Bound::FixedArray;
    bool hasReturned = false;
    Stamp first{}, second{};
    uint32_t view = 0;
    uint32_t indexing = none;
    Id exit = Id::None;
    uint64_t offset = 0; ///< In the view; for a local variable, the slot.
    int64_t index = 0;
    uint64_t length = 0;
};

using Taint = uint32_t; ///< 0 for a sound value.
constexpr Taint undefinedConstant = 1;

class FaultLog {
public:
    /// If `load` is given, no other instruction's values are suspect.
    FaultLog(const Code& source, Id load);

    /// Keeps the first incident of each cause, or the first that does harm.
    void report(const Incident& incident);
    /// Whether harm of this cause is known, so that more of it can be ignored.
    bool isSettled(FaultKind kind, uint32_t firstStep, uint32_t secondStep = 0);
    /// The taint for a value that makes `incident` a fault if it is used.
    Taint suspect(const Incident& incident);
    Taint join(Taint a, Taint b) { return a == 0 || a == b ? b : b == 0 ? a : joinDifferent(a, b); }
    void noteUse(Taint taint, const Stamp& where, Use use);

    const std::vector<Incident>& incidents() const { return reported; }

private:
    struct Cause {
        uint32_t incident = none;
        bool isSettled = false;
        uint32_t suspects = 0;
        Taint latest = 0;
        uint64_t bit = 0; ///< For `Node::causes`.
    };
    /// A suspect, or two taints.
    struct Node {
        uint32_t suspect = none;
        Taint left = 0, right = 0;
        uint64_t causes = 0; ///< A bit for each, and the last one for all that came too late to get their own.
        bool isUsed = false;
    };

    Cause& causeOf(FaultKind kind, uint32_t firstStep, uint32_t secondStep);
    Taint joinDifferent(Taint a, Taint b);

    const Code& code;
    Id onlySuspect;
    std::vector<Incident> reported, suspects;
    std::vector<Node> nodes;
    std::unordered_map<uint64_t, Cause> causes;
    std::unordered_map<uint64_t, Taint> joins;
    uint64_t nextBit = 2, settledBits = 0;
    uint64_t latestKey = 0;
    Cause* latestCause = nullptr;
};

} // namespace muster::execute
