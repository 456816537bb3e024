#pragma once

#include "passes/transform/link/link_input.hpp"

namespace muster {

/// The reader has put all inputs into one module, so linking only redirects and removes:
///
///     stubs become imports       each import that is       what no entry point     versions, models and
///     and a library's       ->   reached gets its     ->   or export reaches  ->   resources are merged,
///     functions exports          export                    is removed              and calls are adapted
///
/// Makes one module of the inputs that were read into `module`: resolves their imports, takes from the libraries only
/// what is reached, and merges what they share. Without an entry point the result is a library, which keeps its exports
/// and may keep imports. `maxVersion` is the newest SPIR-V that the target takes.
void linkInputs(Module& module, std::span<const LinkInput> inputs, uint32_t maxVersion);

} // namespace muster
