// Finds a kernel's races by running it. It shares no code with muster, so it can't share a fault.
#pragma once

#include "kernel.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace muster::race_oracle {

enum class Search : uint8_t {
    /// Every combination of small inputs, at the subgroup sizes that a proof must cover.
    Exhaustive,
    /// Many random larger inputs and schedules, at any subgroup size. For a kernel in which muster shows a race that
    /// the small inputs don't.
    Wide,
};

/// Describes the first race that shows, with the inputs.
std::optional<std::string> findRace(const Kernel& kernel, Search search);

} // namespace muster::race_oracle
