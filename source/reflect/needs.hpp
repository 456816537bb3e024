// What a shader asks of a Vulkan device, by Vulkan's registry. Nothing here loads Vulkan.
#pragma once

#include "passes/analysis/interface/interface.hpp"

#include <span>
#include <string>
#include <vector>

namespace muster::reflection {

struct Need {
    /// Versions ("VK_VERSION_1_2"), extensions, features and properties, between spaces. Any one is enough.
    std::string anyOf;
    std::string purpose;   ///< Such as "the capability Int64".
    std::string feature{}; ///< The first feature in `anyOf`, without its structure.
};

/// `functions` and `variables` are those that the entry point uses. The first need is for the version of SPIR-V.
std::vector<Need> vulkanNeedsOf(const Module& module, Id entryPoint, std::span<const Id> functions,
                                std::span<const InterfaceVariable> variables);

} // namespace muster::reflection
