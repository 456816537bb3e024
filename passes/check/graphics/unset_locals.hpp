#pragma once

#include "ir/cfg.hpp"
#include "passes/check/graphics/warnings.hpp"

namespace muster::graphics {

/// `uninitialized-local`: arithmetic on a local variable that is certain to be unset the first time that it runs.
void checkUnsetLocals(const Module& module, const Cfg& cfg, Warnings& warnings);

} // namespace muster::graphics
