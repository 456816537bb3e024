// Which instructions have an effect, or lead to one.
#pragma once

#include "ir/cfg.hpp"

#include <span>
#include <vector>

namespace muster {

struct LiveCode {
    /// A selection or a loop is live if its merge instruction is here.
    IdSet instructions;
    /// Of the functions that were searched.
    std::vector<Cfg> graphs;
};

LiveCode findLiveCode(const Module& module);
/// The same for some functions. Others may read a global variable, so every store to one is live.
LiveCode findLiveCode(const Module& module, std::span<const Id> functions);

inline IdSet findLiveInstructions(const Module& module) { return findLiveCode(module).instructions; }

} // namespace muster
