#pragma once

#include "passes/plan/plan.hpp"

namespace muster::plan {

/// Fills in each operation's `liveBytes`, and the peak. A value is live wherever a path leads on to a use of it by an
/// operation that isn't dead. It needs the blocks' loops.
void measureLiveness(FunctionPlan& plan);

} // namespace muster::plan
