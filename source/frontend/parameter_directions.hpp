#pragma once

#include "frontend/expansion.hpp"

#include <cstdint>
#include <vector>

namespace muster::frontend {

/// Both front ends pass `in`, `out` and `inout` parameters as the same pointers. This reads the directions from the
/// preprocessed source, and gives each function of the module a note of them for the linker; see ir/library_notes.hpp.
void noteParameterDirections(const Expansion& source, std::vector<uint32_t>& words);

} // namespace muster::frontend
