// Modes: conditions that a dispatch settles once and may test often, as `USE_SHARED` or `params.passes > 1`.
// Code is often right only because two tests of one agree, so a fault behind a mode is tried for each of its values.
#pragma once

#include "passes/check/specializer.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace muster::analysis {

struct Mode {
    std::vector<uint32_t> expression; ///< The same for all the instructions that compute it.
    bool truth;
};

/// The mode that `condition` being `truth` settles, if there is one.
std::optional<Mode> modeOf(const Module& module, Id condition, bool truth);

/// How many of the function's branches test it.
size_t countTests(const Module& module, Id function, const Mode& mode);

/// The instructions that compute it, or its opposite, with the values that they then have.
std::vector<Specialization::Known> valuesInMode(const Module& module, Id function, const Mode& mode);

} // namespace muster::analysis
