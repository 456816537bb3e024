// Whether a fault that a run shows is the shader's, or that of the made-up inputs.
//
// A witness may choose inputs to *reach* an access. It may not choose them to make two accesses collide, to leave an
// array or to leave a cell unwritten: there the shader relies on its host, and may be right to.
#pragma once

#include "passes/check/races/hearings.hpp"
#include "passes/check/races/prover/prove.hpp"
#include "passes/check/races/reliance.hpp"
#include "passes/check/witness/settings.hpp"

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace muster::races {

class Judge {
public:
    Judge(Trials& runs, const Settings& choices, const Proof& attempt)
        : kernel(runs.kernel), provenance(runs.provenance), settings(choices), proof(attempt),
          reliance(kernel, provenance), hearings(runs) {}

    bool admits(const Trial& trial, const execute::Fault& fault);
    /// The executor takes any use of a racing value for harm. This looks closer.
    execute::Harmless excuseFor(const Trial& trial, const execute::Fault& race);

private:
    bool admitsRace(const Trial& trial, const execute::Fault& fault);
    bool admitsIndex(const std::vector<Id>& indices, const execute::Event& event, uint32_t block) const;
    bool admitsUnwritten(const execute::Fault& fault) const;

    const Kernel& kernel;
    const Provenance& provenance;
    const Settings& settings;
    const Proof& proof;
    Reliance reliance;
    Hearings hearings;
    std::map<std::pair<Id, Id>, uint32_t> timesHeard; ///< By pair of instructions.
};

} // namespace muster::races
