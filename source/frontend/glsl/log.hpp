#pragma once

#include <muster/diagnostic.hpp>

#include <string_view>

namespace muster::frontend {

/// Adds the messages of one of glslang's logs. Those that name no file are put down to `path`.
void parseGlslangLog(std::string_view log, const std::string& path, std::vector<Diagnostic>& diagnostics);

} // namespace muster::frontend
