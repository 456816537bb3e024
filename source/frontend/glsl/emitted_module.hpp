// Two things that glslang leaves undone when it emits SPIR-V.
#pragma once

#include "frontend/raw_module.hpp"

namespace muster::frontend {

/// The oldest minor version of SPIR-V that has the module's extensions and capabilities. glslang emits some of them for
/// any target, and the validator then rejects the module.
unsigned oldestSpirvFor(const RawModule& module);

/// glslang turns `readonly` into NonWritable on any block, but SPIR-V allows that only on the variables of buffers and
/// images. Elsewhere, as on push constants, it says nothing and is taken out. Returns whether any was.
bool dropMisplacedNonWritable(RawModule& module);

} // namespace muster::frontend
