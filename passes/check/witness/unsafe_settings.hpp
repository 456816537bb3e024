// A barrier's verdict holds for every value of the specialization constants, so its witness may choose them too. That
// is unlike a race's witness, which has to make do with the defaults.
#pragma once

#include "passes/check/barriers/check_barriers.hpp"
#include "passes/check/witness/settings.hpp"

#include <muster/diagnostic.hpp>

#include <vector>

namespace muster::races {

struct VariedSetting {
    Setting setting;
    std::vector<Witness::Input> changes; ///< The constant that has another value than usual, by name.
};

/// The usual settings, and then the first of them with one constant changed that the findings hang on. Those that
/// are proved safe are left out, and so are changes to what the user has stated.
std::vector<VariedSetting> settingsThatMayFail(const Kernel& kernel, const Settings& usual, const Assumptions& stated,
                                               const BarrierReport::EntryPoint& entry);

} // namespace muster::races
