#pragma once

#include <string>

namespace muster::frontend {

/// Slang inlines a function whose `inout` argument is no local variable, and takes away a parameter whose argument
/// comes from a buffer. A stub wouldn't survive either. So this renames each function of a Slang text that calls
/// `muster::imported()` to `muster_stub_NAME`, and adds a wrapper of the old name that calls it on local copies. Every
/// line keeps its number.
std::string wrapSlangStubs(std::string text);

} // namespace muster::frontend
