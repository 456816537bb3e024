// Weighs the runs of one script at every level against each other.
#pragma once

#include "device/runner.hpp"

#include <array>
#include <functional>
#include <optional>
#include <string>

namespace muster::device {

inline constexpr std::array allLevels{Level::Untouched, Level::O0, Level::O1, Level::O2};

struct Comparison {
    std::string path{};
    std::optional<std::string> text{};                ///< Unless set, read from `path` if buffers differ.
    std::array<Outcome, allLevels.size()> outcomes{}; ///< By level, with their buffers.
    bool linksLibraries = false;
    /// Each of these runs the script once more. This one does on the device under test.
    std::function<Outcome(Level)> runAgain{};
    /// On the reference device, at the subgroup sizes of the device under test.
    std::function<Outcome(Level)> runOnReference{};
    /// On lavapipe. Unset if that is the device under test, or is missing, or Vulkan isn't in use.
    std::function<Outcome(Level)> runOnSecondDriver{};
    bool testsReference = false; ///< The reference device is the one under test.
    std::string picturePrefix{};
};

/// Passes if every level passes and leaves the same buffers. Otherwise the last diagnostic names the likely culprit.
Outcome judge(const Comparison& comparison);

} // namespace muster::device
