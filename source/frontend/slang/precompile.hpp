#pragma once

#include "frontend/languages.hpp"
#include "frontend/slang/session.hpp"

#include <slang.h>

namespace muster::frontend {

/// The SPIR-V of the request's module under slangc's `arguments`, with each function that isn't generic as an export.
/// Null on failure; messages are added to `log`.
SlangPointer<ISlangBlob> precompileModule(const Request& request, const SlangSession& global, ISlangFileSystem& files,
                                          std::span<const char* const> arguments, std::string& log);

} // namespace muster::frontend
