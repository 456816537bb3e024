// Two things that glslang leaves undone when it emits SPIR-V.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace muster::frontend {

/// The oldest minor version of SPIR-V that has the module's extensions and capabilities. glslang emits some of them for
/// any target, and the validator then rejects the module.
unsigned oldestSpirvFor(std::span<const uint32_t> words);

/// glslang turns `readonly` into NonWritable on any block, but SPIR-V allows that only on the variables of buffers and
/// images. Elsewhere, as on push constants, it says nothing and is taken out.
void dropMisplacedNonWritable(std::vector<uint32_t>& words);

} // namespace muster::frontend
