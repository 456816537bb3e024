// A model of one small workgroup, which tries every order of its invocations' loads and stores, and of the writes that
// a neighbouring workgroup makes.
#pragma once

#include "code.hpp"

namespace muster::oracle {

struct Schedules {
    uint32_t invocations;
    uint32_t count;
    /// Whether a store to the buffer is hidden from the others until its invocation's next memory barrier.
    bool delaysStores;
};

enum class Exploration : uint8_t { Agrees, Diverges, DivergesByNeighbour, TooLarge };

/// Whether some order leaves two invocations at different barriers, or one at a barrier and one at the end.
Exploration explore(const Statement& kernel, const Schedules& schedules);

} // namespace muster::oracle
