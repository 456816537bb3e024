// Settles what each input declared for itself, and one module has only once.
#pragma once

#include "passes/transform/link/link_input.hpp"

namespace muster {

/// Removes what only those libraries declare of which no function is left, and chooses the module's SPIR-V version,
/// addressing model, memory model and workgroup sizes. Throws `incompatible-inputs` if there is no choice that keeps
/// the meaning of each, or if the version would pass `maxVersion`; `duplicate-export` for entry points of one name.
void mergeEnvironments(Module& module, std::span<const LinkInput> inputs, uint32_t maxVersion);

} // namespace muster
