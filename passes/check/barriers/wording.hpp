// What a finding says: the barrier, the exit, the chain of causes, and a fix.
#pragma once

#include "diagnostics/rules.hpp"
#include "passes/check/barriers/faults.hpp"

namespace muster::analysis {

inline RuleId ruleOfFault(const Fault& fault) {
    return fault.why.origin.kind == Explanation::Origin::Race ? RuleId::RacyExit : RuleId::DivergentBarrier;
}

/// `all` has what holds for every fault of the entry point.
Diagnostic putIntoWords(const Module& module, const Fault& fault, const EntryPointFaults& all);

} // namespace muster::analysis
