#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

namespace muster {

struct InstrumentOptions {
    std::optional<BindingPoint> report{}; ///< Unless it is chosen: in set 0, after the module's own bindings.
    Assumptions assumptions{};
    bool checksEverything = false; ///< For testing the proofs: proved conditions too, and each failure in a loop.
};

/// Adds a check for each open runtime condition that can be checked, the report buffer, and the table of sites. Every
/// branch that it adds merges before the next original instruction, so no barrier becomes divergent.
///
/// It takes inlined SSA. Afterwards, variables want promoting, handles localizing and the interface lists updating.
void instrument(Module& module, const InstrumentOptions& options);

} // namespace muster
