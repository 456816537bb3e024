#pragma once

#include "frontend/expansion.hpp"
#include "frontend/slang/messages.hpp"

#include <vector>

namespace muster::frontend {

/// Slang's errors about HLSL that it lacks read as mistakes in the source. This names the construct where it can tell,
/// and in any case says how to use muster with DXC.
void explainHlslGaps(const Expansion& source, std::vector<SlangMessage>& messages);

} // namespace muster::frontend
