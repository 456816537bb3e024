// Facts from Vulkan's registry, written at build time by generate_registry.py. Lists are separated by spaces.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>
#include <vector>

namespace muster::device::registry {

/// A structure of features or properties. The first is VkPhysicalDeviceFeatures2.
struct Structure {
    std::string_view name;
    VkStructureType type;
    uint32_t size;
    bool holdsFeatures;
    bool coversVersion; ///< Gathers all that a Vulkan version added, and must then be used instead of its parts.
    uint32_t version;   ///< 0 if only extensions offer it.
    std::string_view extensions;
};

/// A feature or property that a device has or lacks. Of several with one name, the first is to be preferred.
struct Flag {
    std::string_view name;
    uint32_t structure;
    uint32_t offset;
    uint32_t mask;
};

struct Extension {
    std::string_view name;
    uint32_t coreVersion; ///< 0 if no version includes it.
    /// It needs any one of these. Each is versions and extensions, joined by '+'. The simplest comes first.
    std::string_view needs;
};

struct Enumerant {
    std::string_view name;
    int32_t value;
};

extern const std::span<const Structure> structures;
extern const std::span<const Flag> flags;
extern const std::span<const Extension> extensions;
extern const std::span<const Enumerant> enumerants;

inline const Structure& structureOf(const Flag& flag) { return structures[flag.structure]; }
/// The features or properties that "member" or "Structure.member" may mean, with the one to prefer first.
std::vector<const Flag*> flagsNamed(std::string_view name);

/// The name of a value, less the prefix that its enum's names share; empty if there is none.
inline std::string_view enumerantName(std::string_view prefix, int32_t value) {
    for (const Enumerant& each : enumerants)
        if (each.value == value && each.name.starts_with(prefix)) return each.name.substr(prefix.size());
    return {};
}

} // namespace muster::device::registry
