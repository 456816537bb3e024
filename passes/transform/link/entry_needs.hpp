#pragma once

#include "passes/transform/link/link_input.hpp"

namespace muster {

/// A front end gives an entry point the execution modes and input qualifiers that its code needs in its stage, but it
/// hasn't seen the libraries. This adds theirs, once each stage has its own inputs.
void declareEntryNeeds(Module& module, std::span<const LinkInput> inputs);

} // namespace muster
