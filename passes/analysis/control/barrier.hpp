// What a barrier instruction waits for, and which memory it orders.
#pragma once

#include "ir/module.hpp"
#include "passes/analysis/memory/aliasing.hpp"

#include <cstdint>

namespace muster::analysis {

/// How far a scope reaches, as one workgroup sees it. A scope that isn't a constant reaches no other invocation.
enum class Reach : uint8_t { Invocation, Subgroup, Workgroup };

struct BarrierEffects {
    /// Of a control barrier, either half of a split one, or a memory barrier. Any other instruction has none.
    BarrierEffects(const Module& module, Id inst);

    /// Whether its semantics name the space. `releases` and `acquires` apply to those spaces, as far as `memory`.
    bool orders(Space space) const;

    Reach execution = Reach::Invocation; ///< The invocations that meet at it.
    Reach memory = Reach::Invocation;
    bool arrives = false; ///< A whole control barrier both arrives and waits.
    bool waits = false;
    bool releases = false; ///< What came before it is done before the next arrival.
    bool acquires = false; ///< What comes after it sees what was released before the last wait.
    uint32_t semantics = 0;
};

/// A control barrier, or either half of a split one, that certainly waits for the whole workgroup.
inline bool isWorkgroupBarrier(const Module& module, Id inst) {
    return BarrierEffects(module, inst).execution == Reach::Workgroup;
}

} // namespace muster::analysis
