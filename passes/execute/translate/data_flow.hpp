#pragma once

#include "ir/module.hpp"

#include <span>

namespace muster::execute {

/// Where the values that an entry point reads from memory end up. It follows them through variables and calls,
/// whatever the order of the instructions.
struct ReadValues {
    IdSet tested;    ///< Loads, image reads and atomics whose results decide a branch.
    IdSet addresses; ///< Loads of integers that become device addresses.
};

ReadValues followReadValues(const Module& module, std::span<const Id> functions);

} // namespace muster::execute
