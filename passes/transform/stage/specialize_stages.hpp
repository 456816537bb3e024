#pragma once

#include "passes/transform/dead/remove_dead_code.hpp"

namespace muster {

struct Specialization {
    /// The module was put together from several inputs, so no front end has seen which stage uses what.
    bool linked = false;
    Preserved preserved{false, false, false}; ///< What stays even if only a removed arm used it.
    uint64_t maxInstructions = UINT64_MAX;
};

/// Gives each stage its own copy of the globals and functions that depend on the stage constant, with the stage's value
/// folded in and the dead arms removed. Everything else stays shared. Calls stay too, except in an entry point where
/// only inlining gets rid of what its stage may not use. Throws the `stage-mismatch` refusal if even that doesn't.
void specializeStages(Module& module, const Specialization& settings);

} // namespace muster
