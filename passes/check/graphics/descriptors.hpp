#pragma once

#include "ir/cfg.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/check/graphics/warnings.hpp"

namespace muster::graphics {

/// `missing-non-uniform`: an access through a descriptor that may differ within a subgroup, whose pointer or image
/// operand lacks `NonUniform`. That breaks VUID-RuntimeSpirv-subgroupSize-10149.
void checkDescriptorChoices(const Module& module, const Cfg& cfg, const analysis::Workgroup& workgroup,
                            Warnings& warnings);

} // namespace muster::graphics
