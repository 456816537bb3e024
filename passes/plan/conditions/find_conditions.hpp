#pragma once

#include "passes/analysis/integers/terms.hpp"
#include "passes/plan/conditions/condition.hpp"
#include "passes/plan/function_facts.hpp"

namespace muster::plan {

/// Lists a function's runtime conditions, and proves those that it can.
class ConditionFinder {
public:
    /// `folded` has the constant that a value is known to equal, if any.
    ConditionFinder(const Module& source, const IdMap<Id>& folded) : module(source), terms(source, folded) {}

    /// Those of one instruction are together, by operand and step. The instructions in `dead` have none.
    std::vector<Condition> find(FunctionFacts& facts, const IdSet& dead);

private:
    const Module& module;
    analysis::Terms terms;
};

} // namespace muster::plan
