#pragma once

#include "device/devices.hpp"
#include "device/registry/registry.hpp"
#include "device/vulkan/api.hpp"

#include <map>
#include <set>
#include <string>

namespace muster::device {

/// What a device is opened with beyond the features of its Vulkan version.
struct Extras {
    std::set<std::string> instanceExtensions{};
    std::set<std::string> extensions{};
    std::set<const registry::Flag*> features{};
    bool operator==(const Extras&) const = default;
};

/// Throws `Unsupported` if Vulkan forbids two of them together.
void requireCompatible(const Extras& extras);

/// A physical device, and what it supports.
class Adapter {
public:
    explicit Adapter(VkPhysicalDevice device);

    /// Adds a feature, property, extension or version ("VK_VERSION_1_3") with all that it needs, if the device has
    /// them. Otherwise it adds nothing.
    bool enable(std::string_view name, Extras& extras) const;

    /// Opens the device with one queue, `extras`, and each feature of its version that only allows more.
    VkDevice open(Extras extras) const;

    VkPhysicalDevice handle;
    DeviceInfo info;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    VkPhysicalDeviceSubgroupProperties subgroups{};
    VkPhysicalDeviceSubgroupSizeControlProperties subgroupSizes{};
    uint32_t queueFamily = 0;
    VkQueueFamilyProperties queue{};

private:
    using Block = std::vector<uint64_t>; ///< A structure's bytes, aligned.

    bool offers(const registry::Structure& structure) const;
    bool has(const registry::Flag& flag) const;
    bool enableFlag(std::string_view name, Extras& extras) const;
    bool enableExtension(std::string_view name, Extras& extras) const;
    bool addExtension(std::string_view name, Extras& extras) const;
    bool isOnUnasked(const registry::Flag& flag, const Extras& extras) const;
    void query(void* structure) const;

    uint32_t version = 0;
    std::set<std::string, std::less<>> extensions;
    std::set<std::string, std::less<>> ofInstance; ///< The extensions that an instance can have.
    mutable std::map<uint32_t, Block> answers;
};

} // namespace muster::device
