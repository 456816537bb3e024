#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace muster::frontend {

/// Decorates each `in` parameter as Restrict, for the linker. glslang passes `in` and `inout` alike, and
/// tells them apart only in `tree`, its listing of the syntax tree.
void markInputParameters(std::string_view tree, std::vector<uint32_t>& words);

} // namespace muster::frontend
