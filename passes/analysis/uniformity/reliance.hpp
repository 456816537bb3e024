#pragma once

#include "ir/module.hpp"

#include <vector>

namespace muster::analysis {

/// The assumptions of muster's own that some answers rest on.
struct Reliance {
    bool separateBindings = false;
    bool ownLocations = false; ///< No other workgroup writes where an address depends on the workgroup.
    bool deviceBarriers = false;
    bool quietHost = false; ///< Nothing outside the dispatch writes what is read once, as volatile or atomically.
    bool fullSubgroups = false;
    std::vector<Id> assertions{};   ///< Uses of `assumeUniform`.
    std::vector<Id> trustedTests{}; ///< The comparisons of loops whose counter and end are taken not to overflow.

    bool operator==(const Reliance&) const = default;
    void include(const Reliance& other) {
        separateBindings |= other.separateBindings;
        ownLocations |= other.ownLocations;
        deviceBarriers |= other.deviceBarriers;
        quietHost |= other.quietHost;
        fullSubgroups |= other.fullSubgroups;
        assertions.insert(assertions.end(), other.assertions.begin(), other.assertions.end());
        trustedTests.insert(trustedTests.end(), other.trustedTests.begin(), other.trustedTests.end());
    }
};

} // namespace muster::analysis
