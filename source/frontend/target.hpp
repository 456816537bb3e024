#pragma once

#include <muster/muster.hpp>

namespace muster::frontend {

/// Vulkan 1.`vulkan` and SPIR-V 1.`spirv`.
struct Target {
    unsigned vulkan = 0;
    unsigned spirv = 0;
};

/// The newest SPIR-V that Vulkan 1.`vulkan` is sure to take.
Target vulkanTarget(unsigned vulkan);
/// The oldest Vulkan that is sure to take SPIR-V 1.`spirv`.
Target spirvTarget(unsigned spirv);

/// From `Options::targetEnv` and --target-spv; nothing if neither is given. Throws `Refusal` for an unknown name.
std::optional<Target> requestedTarget(const Options& options);
/// `Options::targetEnv`, raised to a Vulkan that takes the SPIR-V of --target-spv.
std::string environmentToValidate(const Options& options);

} // namespace muster::frontend
