// Vulkan is loaded on its first use, and devices stay open for later calls. Nothing in this folder is thread-safe.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace muster::device {

struct DeviceOptions {
    /// An index, a part of a name, "lavapipe" or "reference". Empty: the best Vulkan device at hand.
    std::string selector{};
    bool validation = false; ///< Run under the Khronos validation layers, and fail on their errors.
    uint64_t maxSteps = 0;   ///< What the reference device allows each workgroup; 0 for its default.

    bool isReference() const { return selector == "reference"; }
};

struct DeviceInfo {
    std::string name{};
    std::string type{}; ///< Such as "discrete GPU".
    std::string driver{};
    std::string vulkanVersion{};
    bool isLavapipe = false;
    uint32_t subgroupSize = 0; ///< Unless another is asked for.
};

/// Without the reference device, which is always there. In the order of their indices, which puts the best first.
std::vector<DeviceInfo> listVulkanDevices();

/// Throws a `Refusal` if no device matches, or if the validation layers are wanted and missing.
DeviceInfo findDevice(const DeviceOptions& options);

} // namespace muster::device
