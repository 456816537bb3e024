#pragma once

#include "ir/module.hpp"

namespace muster {

/// Folding can make an index a negative constant, as `a[i - 1]` in an arm that never runs for `i == 0`. SPIR-V forbids
/// that for logical pointers, so this writes the same bits as an unsigned constant.
void hideNegativeIndices(Module& module);

} // namespace muster
