// Weighs the runs of one script at every level against each other.
#pragma once

#include "device/runner.hpp"

#include <array>

namespace muster::device {

inline constexpr std::array allLevels{Level::Untouched, Level::O0, Level::O1, Level::O2};

struct Comparison {
    std::string path{};
    std::optional<std::string> text{};                ///< Unless set, read from `path` if buffers differ.
    std::array<Outcome, allLevels.size()> outcomes{}; ///< By level, with their buffers.
    bool linksLibraries = false;
    /// Runs the script once more, on the same device.
    std::function<Outcome(Level)> runAgain{};
    /// Runs it on lavapipe. Unset if that is the device under test, or is missing.
    std::function<Outcome(Level)> runOnReference{};
    std::string picturePrefix{};
};

/// Passes if every level passes and leaves the same buffers. Otherwise the last diagnostic names the likely culprit.
Outcome judge(const Comparison& comparison);

} // namespace muster::device
