// Whether a fault that a run shows is the shader's, or that of the made-up inputs.
//
// A witness may choose inputs to *reach* an access. It may not choose them to make two accesses collide, to leave an
// array or to leave a cell unwritten: there the shader relies on its host, and may be right to.
#pragma once

#include "passes/check/races/prover/prove.hpp"
#include "passes/check/witness/settings.hpp"
#include "passes/check/witness/trials.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace muster::races {

/// The access that an event of a fault made; null if it made none.
const Access* accessOf(const Kernel& kernel, const execute::Event& event);
/// The values that its address is made of.
std::vector<Id> addressOf(const Access& access);

class Judge {
public:
    Judge(Trials& runs, const Settings& choices, const Proof& attempt)
        : trials(runs), kernel(runs.kernel), provenance(runs.provenance), settings(choices), proof(attempt) {}

    bool admits(const Trial& trial, const execute::Fault& fault);
    /// Whether a racing load that decides a branch changes nothing by it, whichever way the branch goes.
    bool isBranchIdle(const Trial& trial, const execute::Fault& race);

private:
    bool admitsRace(const Trial& trial, const execute::Fault& fault);
    bool admitsIndex(const std::vector<Id>& indices, const execute::Event& event, uint32_t block) const;
    bool admitsUnwritten(const execute::Fault& fault) const;
    bool isBranchIdle(Id load, const Inputs& inputs);
    bool doesGarbageShow(const Trial& trial);
    bool reliesOnDispatch(const Trial& trial, const execute::Fault& race, const Access& first,
                          const Access& second) const;
    bool areRegistersOfOneNumber(const Access& first, const Access& second) const;
    bool isForOneTicket(uint32_t block) const;
    bool isWithinTurns(const std::vector<Id>& address, const execute::Event& event, uint32_t turns) const;
    bool isBoundedByCount(const std::vector<Id>& indices, uint32_t block) const;
    bool needsEqualData(uint32_t block, int depth = 0) const;
    bool meansEqualData(Id condition, bool truth, int depth) const;
    bool meetsWholeArray(const Trial& trial, const Access& aimed);
    bool collidesWhateverTheHostSets(const Trial& trial, const execute::Fault& fault, const std::vector<Id>& addresses);

    Trials& trials;
    const Kernel& kernel;
    const Provenance& provenance;
    const Settings& settings;
    const Proof& proof;
    /// How often a pair of instructions has been put to the test of further runs.
    std::map<std::pair<Id, Id>, uint32_t> hearings;
    std::optional<std::pair<Inputs, bool>> latestGarbageTest;
    struct BranchTest {
        Id load;
        Inputs inputs;
        bool isIdle;
    };
    std::vector<BranchTest> branchTests;
};

} // namespace muster::races
