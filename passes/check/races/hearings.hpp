// Further runs that put a fault to the test: does it stay if an input changes, and does it change any result?
#pragma once

#include "passes/check/witness/trials.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace muster::races {

class Hearings {
public:
    explicit Hearings(Trials& runs) : trials(runs), kernel(runs.kernel), provenance(runs.provenance) {}

    bool meetsWholeArray(const Trial& trial, const Access& aimed);
    bool outnumbersItsArray(const Trial& trial, const Access& aimed);
    bool collidesWhateverTheHostSets(const Trial& trial, const execute::Fault& fault, const std::vector<Id>& addresses);
    bool collidesAtEverySize(const Trial& trial, const execute::Fault& race, const std::vector<Id>& addresses);
    bool doesGarbageShow(const Trial& trial);
    /// Whether a racing load that decides a branch changes nothing by it, whichever way the branch goes.
    bool isBranchIdle(const Trial& trial, const execute::Fault& race);

private:
    /// Of a shared array that an index from data leads into.
    struct AimedArray {
        size_t level; ///< That index's position in the path.
        uint64_t length;
    };
    struct BranchTest {
        Id load;
        Inputs inputs;
        bool isIdle;
    };
    std::optional<AimedArray> arrayOf(const Access& aimed) const;
    std::optional<bool> collidesWith(const Inputs& inputs, const execute::Fault& race);
    bool isBranchIdle(Id load, const Inputs& inputs);

    Trials& trials;
    const Kernel& kernel;
    const Provenance& provenance;
    std::optional<std::pair<Inputs, bool>> latestGarbageTest;
    std::vector<BranchTest> branchTests;
};

} // namespace muster::races
