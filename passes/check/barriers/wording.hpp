// What a finding says: the barrier, the exit, each step back to the origin, and a fix.
#pragma once

#include "passes/check/barriers/faults.hpp"

#include <muster/diagnostic.hpp>

namespace muster::analysis {

struct Wording {
    Diagnostic diagnostic;
    /// What tells this cause from others, without line numbers or anything that permutations tend to change.
    std::string identity;
};

Wording putIntoWords(const Module& module, const Fault& fault);

} // namespace muster::analysis
