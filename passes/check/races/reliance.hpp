// The ways in which a right shader relies on its host, as far as its code shows them. Made-up inputs break such
// promises, so a fault that needs one broken is no finding.
#pragma once

#include "passes/check/witness/trials.hpp"

#include <cstdint>
#include <vector>

namespace muster::races {

/// The access that an event of a fault made; null if it made none.
const Access* accessOf(const Kernel& kernel, const execute::Event& event);
/// The values that its address is made of.
std::vector<Id> addressOf(const Access& access);
/// The turn of a loop in which an event happened, from 1; the largest number if that isn't known.
uint32_t turnIn(const Cfg& cfg, const execute::Event& event, uint32_t loop);

class Reliance {
public:
    Reliance(const Kernel& source, const Provenance& origins) : kernel(source), provenance(origins) {}

    /// Whether the host is to keep these two accesses apart, by its data, its bindings or its dispatch.
    bool keepsApart(const Trial& trial, const execute::Fault& race, const Access& first, const Access& second) const;
    bool isWithinTurns(const std::vector<Id>& address, const execute::Event& event, uint32_t turns) const;
    bool isBoundedByCount(const std::vector<Id>& indices, uint32_t block) const;

private:
    bool reliesOnDispatch(const Trial& trial, const execute::Fault& race, const Access& first,
                          const Access& second) const;
    bool outgrowsItsRow(const Access& access, const execute::Event& event) const;
    bool areRegistersOfOneNumber(const Access& first, const Access& second) const;
    bool isForOneTicket(uint32_t block) const;
    bool needsEqualData(uint32_t block, int depth = 0) const;
    bool meansEqualData(Id condition, bool truth, int depth) const;
    bool picksOneByOrder(uint32_t block) const;

    const Kernel& kernel;
    const Provenance& provenance;
};

} // namespace muster::races
