// The locations that a stage's inputs and outputs take, by Vulkan's rules.
#pragma once

#include "passes/analysis/interface/interface.hpp"
#include "passes/analysis/layout/layout.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace muster {

/// What a variable takes, or one member of a block.
struct LocationRange {
    Id type = Id::None;               ///< Without the array over vertices or primitives.
    std::optional<uint32_t> member{}; ///< Of the block.
    uint32_t first = 0;
    uint32_t count = 0;
    uint32_t component = 0;
};

/// Whether it has one value for the whole patch.
bool isPerPatch(const Module& module, const InterfaceVariable& variable);

/// What an input or output holds for one vertex or primitive. Stages that see several have an array around that.
Id typePerVertex(const Module& module, const InterfaceVariable& variable, spv::ExecutionModel model);

/// Empty for a built-in. The layout gives the lengths of arrays.
std::vector<LocationRange> locationsOf(const Module& module, const Layout& layout, const InterfaceVariable& variable,
                                       spv::ExecutionModel model);

} // namespace muster
