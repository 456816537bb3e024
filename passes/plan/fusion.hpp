#pragma once

#include "passes/plan/function_facts.hpp"
#include "passes/plan/plan.hpp"

namespace muster::plan {

/// Adds the fusion groups and their layouts. A run goes on past other operations, such as the loads of its inputs,
/// until one of them uses a result of the run, or may write or synchronize.
void findGroups(const Module& module, const Effects& effects, FunctionFacts& facts, const IdMap<uint32_t>& valueOf,
                FunctionPlan& plan);

} // namespace muster::plan
