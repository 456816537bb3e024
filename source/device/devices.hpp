// Vulkan is loaded on first use, and devices stay open for later calls. Nothing in this folder is thread-safe.
#pragma once

#include <string>
#include <vector>

namespace muster::device {

struct DeviceOptions {
    /// An index, a part of a name, "lavapipe" or "reference". Empty: the best Vulkan device at hand.
    std::string selector{};
    bool validation = false; ///< Run under the Khronos validation layers, and fail on their errors.

    bool isReference() const { return selector == "reference"; }
};

struct DeviceInfo {
    std::string name{};
    std::string type{}; ///< Such as "discrete GPU".
    std::string driver{};
    std::string vulkanVersion{};
    bool isLavapipe = false;
};

/// In the order of their indices, which puts the best first.
std::vector<DeviceInfo> listVulkanDevices();

/// Throws a `Refusal` if no device matches, or if the validation layers are wanted and missing.
DeviceInfo findDevice(const DeviceOptions& options);

} // namespace muster::device
