// Facts from Vulkan's registry, written at build time by generate_tables.py. They need no Vulkan header.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace muster::reflection {

struct SpirvNeed {
    std::string_view name;
    uint32_t capability;
    std::string_view anyOf;   ///< Versions, extensions, features and properties, between spaces.
    std::string_view feature; ///< The first feature among them, without its structure; or empty.
};

struct VulkanFormat {
    std::string_view name;
    uint32_t value;
};

extern const std::span<const SpirvNeed> capabilityNeeds;
extern const std::span<const SpirvNeed> extensionNeeds;
extern const std::span<const VulkanFormat> vulkanFormats;

} // namespace muster::reflection
