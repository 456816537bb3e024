#pragma once

#include <slang.h>

#include <string>

namespace muster::frontend {

/// The SPIR-V of a compiled request's module, with each of its functions that isn't generic as an export. Null on
/// failure; messages are added to `log`.
ISlangBlob* precompileModule(slang::ICompileRequest& compiler, std::string& log);

} // namespace muster::frontend
