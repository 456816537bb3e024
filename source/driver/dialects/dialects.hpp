// `muster glslc`, `muster glslang`, `muster slangc` and `muster spirv-opt`.
#pragma once

#include "driver/job.hpp"

#include <span>
#include <string>
#include <string_view>

namespace muster::driver {

bool isDialect(std::string_view tool);

/// Turns that tool's command line into muster's own jobs. Throws `Refusal` for a line that it cannot honour.
/// An input whose path is "-" stands for standard input, which the caller reads.
Invocation parseDialect(std::string_view tool, std::span<const std::string> arguments);

/// What that tool exits with when it refuses its command line.
int usageExitCode(std::string_view tool);

// Each is in a file of its own, around one `FlagTable`.
Invocation parseGlslc(std::span<const std::string> arguments);
Invocation parseGlslang(std::span<const std::string> arguments);
Invocation parseSlangc(std::span<const std::string> arguments);
Invocation parseSpirvOpt(std::span<const std::string> arguments);

} // namespace muster::driver
