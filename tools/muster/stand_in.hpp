// Command lines that were written for glslc, glslang, slangc or spirv-opt.
#pragma once

#include <muster/muster.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::cli {

/// `muster TOOL`. Prints any refusal, and returns the exit code that the tool would.
int runAsTool(std::string_view tool, std::vector<std::string> arguments);

/// For a line with no command, which is `muster compile`'s wherever that can give each flag its meaning. Otherwise this
/// runs it as the one tool that takes it, or refuses it if several do. Returns nothing if the line is left to `muster
/// compile`, and may then have added flags that say whose line it is.
std::optional<Status> runIfAnotherToolsLine(std::vector<std::string>& arguments);

} // namespace muster::cli
