#pragma once

#include "ir/module.hpp"

namespace muster::plan {

/// What the plan needs from constant folding. Folding adds constants to a module, so that is done before planning.
struct KnownConstants {
    IdMap<Id> folded;   ///< By instruction: the constant that it gives, or None.
    IdMap<Id> defaults; ///< By global: the constant that it is unless it is specialized, or None.
};

} // namespace muster::plan
