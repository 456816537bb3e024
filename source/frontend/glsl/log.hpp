#pragma once

#include <muster/diagnostic.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace muster::frontend {

/// Adds the messages of one of glslang's logs. Those that name no file are put down to `path`. Some warnings
/// about the whole run, such as that -std overrides #version, count only in glslc.
void parseGlslangLog(std::string_view log, const std::string& path, std::vector<Diagnostic>& diagnostics,
                     bool withRunWarnings = false);

} // namespace muster::frontend
