// The proof that every invocation reaches every barrier. docs/analysis.md says how it works.
#pragma once

#include "passes/analysis/uniformity/reliance.hpp"
#include "passes/check/specializer.hpp"

#include <set>
#include <string>
#include <vector>

namespace muster {

/// All its ids are those of the module that was checked.
struct BarrierReport {
    struct Site {
        Id entryPoint;
        Id barrier;
        Id branch; ///< The terminator at which the invocations part.
    };
    /// One cause, with each place that it was inlined to.
    struct Finding {
        Diagnostic diagnostic;
        std::vector<Site> sites;
    };
    struct EntryPoint {
        Id entryPoint;
        Verdict verdict;
        analysis::Reliance reliance; ///< What the verdict's assumptions say, but for the user's own statements.
        // For findings: the specialization constants behind them, and a setting that rules them all out, if one does.
        std::vector<Id> specConstants{};
        std::vector<SpecValue> safeValues{};
        std::vector<uint32_t> safeSubgroupSizes{};
    };
    std::vector<Finding> findings;
    std::vector<EntryPoint> entryPoints;

    /// Moves the verdicts and the diagnostics. The status is left to whoever knows which findings are accepted.
    void moveInto(Result& result);
};

/// A line for each assumption, as a verdict lists it.
std::set<std::string> describeReliance(const Module& module, const analysis::Reliance& reliance);

/// The module is inlined and in SSA form, with constant branches pruned.
BarrierReport checkBarriers(const Module& module, const Assumptions& stated, const Specializer& specialize);

} // namespace muster
