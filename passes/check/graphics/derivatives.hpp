#pragma once

#include "ir/cfg.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/check/graphics/agreement.hpp"
#include "passes/check/graphics/warnings.hpp"

namespace muster::graphics {

/// `divergent-derivative`: a derivative or an implicit level of detail that only part of a quad may reach.
void checkDerivatives(const Module& module, const Cfg& cfg, const analysis::Workgroup& workgroup, QuadLayout layout,
                      Warnings& warnings);

} // namespace muster::graphics
