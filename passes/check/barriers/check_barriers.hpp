#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

namespace muster {

/// Adds a verdict for each entry point and a diagnostic for each cause, and sets the status if there is a finding that
/// the options don't accept. The module is inlined and in SSA form, with constant branches pruned.
void checkBarriers(const Module& module, const Options& options, Result& result);

} // namespace muster
