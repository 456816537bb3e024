// The specialization constants and subgroup sizes that a kernel is checked with. A fault must not rest on a setting
// that no host would choose.
#pragma once

#include "passes/check/witness/kernel.hpp"

#include <muster/muster.hpp>

#include <cstdint>
#include <vector>

namespace muster::races {

struct Settings {
    Settings(const Kernel& kernel, const Assumptions& stated);

    /// One, with the defaults and the stated values. But defaults that leave one invocation or an empty array are
    /// placeholders, and then there is one for each usual size of a workgroup. None if the size is unknown.
    std::vector<Setting> choices;
    bool replacesPlaceholders = false;
    /// Variables with an array whose length is a placeholder too, so that nobody knows where they end.
    IdSet ofUnknownLength;
    /// The stated one, or those from 4 to 128 with 32 and 64 first.
    std::vector<uint32_t> subgroupSizes;
};

} // namespace muster::races
