// What a baseline knows a finding by. Users have stored hashes of these texts, so a change to one needs a new version
// of the baseline. They hold names and constants, and never a line, an id or an enumerator's number.
#pragma once

#include "passes/check/barriers/faults.hpp"

#include <span>
#include <string>
#include <vector>

namespace muster::analysis {

/// A hash of what a clause computes from the values that vary. It leaves out their order, and the names of locals.
std::string describeClause(const Module& module, std::span<const Id> varyingValues);

/// One for each clause of the fault: with its rule, its entry point and the calls that lead to it.
std::vector<std::string> identitiesOf(const Module& module, Id entryPoint, const Fault& fault);

/// The one that baselines of version 1 hold.
std::string identityInVersion1(const Module& module, const Fault& fault);

} // namespace muster::analysis
