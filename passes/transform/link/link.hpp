#pragma once

#include "passes/transform/link/link_input.hpp"

namespace muster {

/// Makes one module of the inputs that were read into `module`: resolves their imports, takes from the libraries only
/// what is reached, and merges what they share. Without an entry point the result is a library, which keeps its exports
/// and may keep imports. `maxVersion` is the newest SPIR-V that the target takes.
void linkInputs(Module& module, std::span<const LinkInput> inputs, uint32_t maxVersion);

} // namespace muster
