#pragma once

#include "tools/muster/inputs.hpp"

#include <span>
#include <string>
#include <vector>

namespace muster::cli {

using ModuleSettings = InputSettings;

/// The flags that decide an output's bytes. Adds the input flags too.
void addModuleFlags(Command& command, ModuleSettings& settings);

/// Applies such flags on top of the settings. Refuses any word that is no flag.
void applyModuleFlags(const std::vector<std::string>& words, ModuleSettings& settings);

/// The words of MUSTER_FLAGS, for callers whose command line is out of the user's reach.
std::vector<std::string> flagsFromEnvironment();

} // namespace muster::cli
