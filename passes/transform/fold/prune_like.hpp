#pragma once

#include "ir/module.hpp"

namespace muster {

/// Removes the branches of `module` whose conditions were found constant in `folded`, a copy that went through more
/// passes, and promotes the arrays that were promoted there. The computations stay, so that the plan can show them as
/// dead or foldable.
void pruneLike(Module& module, const Module& folded);

} // namespace muster
