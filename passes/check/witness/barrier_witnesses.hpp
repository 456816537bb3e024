#pragma once

#include "passes/check/barriers/check_barriers.hpp"

namespace muster {

/// Looks for ordinary inputs on which invocations really part at a barrier, and notes them on the finding. Where a
/// verdict rests on muster's own assumptions about overflow or other workgroups, such a run makes it a finding.
void addBarrierWitnesses(const Module& module, const Assumptions& stated, BarrierReport& report);

} // namespace muster
