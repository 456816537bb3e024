#pragma once

#include "frontend/languages.hpp"
#include "frontend/slang/session.hpp"

#include <slang.h>

namespace muster::frontend {

/// Loads the request's file as a module under slangc's `arguments`, and adds Slang's messages to `log`. Unless `code`
/// is null, it gets the module's SPIR-V, with each function that isn't generic as an export. Returns whether all went
/// well.
bool precompileModule(const Request& request, const SlangSession& global, ISlangFileSystem& files,
                      std::span<const char* const> arguments, std::string& log, ISlangBlob** code);

} // namespace muster::frontend
