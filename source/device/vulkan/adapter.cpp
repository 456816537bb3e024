#include "device/vulkan/adapter.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace muster::device {
namespace {

using registry::Flag;
using registry::Structure;

const Structure& structureOf(const Flag& flag) { return registry::structures[flag.structure]; }

/// Robustness and the like change what a program does or costs, so they are on only when asked for.
bool onlyAllowsMore(const Flag& flag) {
    const std::string name = lowerCase(flag.name);
    for (const char* word : {"robust", "protected", "capturereplay", "multidevice"})
        if (name.find(word) != std::string::npos) return false;
    return true;
}

bool isAlwaysOn(const Flag& flag) { return structureOf(flag).coversVersion && onlyAllowsMore(flag); }

std::vector<const Flag*> flagsNamed(std::string_view name) {
    const size_t dot = name.find('.');
    const std::string_view member = dot == std::string_view::npos ? name : name.substr(dot + 1);
    std::vector<const Flag*> found;
    for (const Flag& flag : registry::flags)
        if (flag.name == name || flag.name == member) found.push_back(&flag);
    // Scripts abbreviate structures freely, so the name before the dot only settles ties between vendors.
    const auto isMeant = [&](const Flag* flag) {
        return structureOf(*flag).name.find(name.substr(0, dot)) != std::string_view::npos;
    };
    if (std::any_of(found.begin(), found.end(), isMeant))
        std::erase_if(found, [&](const Flag* flag) { return !isMeant(flag) && !structureOf(*flag).coversVersion; });
    return found;
}

std::vector<uint64_t> blankStructure(const Structure& structure) {
    std::vector<uint64_t> block((structure.size + 7) / 8);
    std::memcpy(block.data(), &structure.type, sizeof structure.type);
    return block;
}

std::string versionText(uint32_t version) {
    return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                       VK_API_VERSION_PATCH(version));
}

std::string typeText(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return "discrete GPU";
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return "integrated GPU";
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return "virtual GPU";
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return "CPU";
    default: return "other";
    }
}

} // namespace

bool isKnownFlag(std::string_view name) { return !flagsNamed(name).empty(); }

Adapter::Adapter(VkPhysicalDevice device) : handle(device) {
    vk().GetPhysicalDeviceProperties(handle, &properties);
    vk().GetPhysicalDeviceMemoryProperties(handle, &memory);
    version = std::min(properties.apiVersion, VK_HEADER_VERSION_COMPLETE);
    for (const auto& each : enumerate<VkExtensionProperties>(vk().EnumerateDeviceExtensionProperties, handle, nullptr))
        extensions.insert(each.extensionName);

    const auto families = enumerate<VkQueueFamilyProperties>(vk().GetPhysicalDeviceQueueFamilyProperties, handle);
    for (uint32_t index = 0; index < families.size() && !(queue.queueFlags & VK_QUEUE_GRAPHICS_BIT); ++index) {
        if (!(families[index].queueFlags & VK_QUEUE_COMPUTE_BIT)) continue;
        queueFamily = index;
        queue = families[index];
    }

    VkPhysicalDeviceDriverProperties driver{}; // NOLINT(bugprone-invalid-enum-default-initialization): 0 for unknown.
    driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES;
    subgroupSizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    Extras unused;
    if (enableExtension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, unused)) query(&driver);
    if (enableExtension(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, unused)) query(&subgroupSizes);
    info = {.name = properties.deviceName,
            .type = typeText(properties.deviceType),
            .driver = driver.driverName[0] ? fmt::format("{} {}", driver.driverName, driver.driverInfo)
                                           : versionText(properties.driverVersion),
            .vulkanVersion = versionText(properties.apiVersion),
            .isLavapipe = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE};
}

void Adapter::query(void* structure) const {
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = structure};
    vk().GetPhysicalDeviceProperties2(handle, &all);
}

bool Adapter::offers(const Structure& structure) const {
    const auto names = split(structure.extensions, ' ');
    return (structure.version != 0 && structure.version <= version) ||
           std::any_of(names.begin(), names.end(), [&](std::string_view name) { return extensions.contains(name); });
}

bool Adapter::has(const Flag& flag) const {
    const Structure& structure = structureOf(flag);
    if (!offers(structure)) return false;
    Block& block = answers[flag.structure];
    if (block.empty()) {
        block = blankStructure(structure);
        VkPhysicalDeviceFeatures2 head{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = block.data()};
        if (!structure.holdsFeatures)
            query(block.data());
        else
            vk().GetPhysicalDeviceFeatures2(
                handle, flag.structure == 0 ? reinterpret_cast<VkPhysicalDeviceFeatures2*>(block.data()) : &head);
    }
    uint32_t value = 0;
    std::memcpy(&value, reinterpret_cast<const char*>(block.data()) + flag.offset, sizeof value);
    return (value & flag.mask) != 0;
}

bool Adapter::enable(std::string_view name, Extras& extras) const {
    constexpr std::string_view versionPrefix = "VK_VERSION_1_";
    if (name.starts_with(versionPrefix)) return VK_API_VERSION_MINOR(version) >= uint32_t(name.back() - '0');
    return name.starts_with("VK_") ? enableExtension(name, extras) : enableFlag(name, extras);
}

bool Adapter::enableFlag(std::string_view name, Extras& extras) const {
    for (const Flag* flag : flagsNamed(name)) {
        if (!has(*flag)) continue;
        const Structure& structure = structureOf(*flag);
        if (structure.holdsFeatures && !isAlwaysOn(*flag)) extras.features.insert(flag);
        if (structure.version != 0 && structure.version <= version) return true;
        for (const std::string_view extension : split(structure.extensions, ' '))
            if (enableExtension(extension, extras)) return true;
    }
    return false;
}

bool Adapter::enableExtension(std::string_view name, Extras& extras) const {
    const auto known = std::find_if(registry::extensions.begin(), registry::extensions.end(),
                                    [&](const registry::Extension& each) { return each.name == name; });
    if (known != registry::extensions.end() && known->coreVersion != 0 && known->coreVersion <= version) return true;
    if (!extensions.contains(name)) return false;
    if (!extras.extensions.emplace(name).second || known == registry::extensions.end()) return true;

    for (const std::string_view need : split(known->needs, ' ')) enableExtension(need, extras);
    // Scripts can't name most extensions' features, and count on them to come with the extension.
    for (const Flag& flag : registry::flags) {
        const Structure& structure = structureOf(flag);
        if (!structure.holdsFeatures || structure.extensions.find(name) == std::string_view::npos) continue;
        const auto owners = split(structure.extensions, ' ');
        if (std::find(owners.begin(), owners.end(), name) != owners.end() && onlyAllowsMore(flag))
            enableFlag(fmt::format("{}.{}", structure.name, flag.name), extras);
    }
    return true;
}

VkDevice Adapter::open(const Extras& extras) const {
    std::map<uint32_t, Block> blocks;
    for (const Flag& flag : registry::flags) {
        const Structure& structure = structureOf(flag);
        if (!structure.holdsFeatures || !(extras.features.contains(&flag) || (isAlwaysOn(flag) && has(flag)))) continue;
        Block& block = blocks.try_emplace(flag.structure, blankStructure(structure)).first->second;
        std::memcpy(reinterpret_cast<char*>(block.data()) + flag.offset, &flag.mask, sizeof flag.mask);
    }
    const void* chain = nullptr;
    for (auto& [structure, block] : blocks) {
        std::memcpy(&block[1], static_cast<const void*>(&chain), sizeof chain);
        chain = block.data();
    }

    std::vector<const char*> names;
    names.reserve(extras.extensions.size());
    for (const std::string& name : extras.extensions) names.push_back(name.c_str());
    const float priority = 1;
    const VkDeviceQueueCreateInfo queueInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                            .queueFamilyIndex = queueFamily,
                                            .queueCount = 1,
                                            .pQueuePriorities = &priority};
    const VkDeviceCreateInfo deviceInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .pNext = chain,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queueInfo,
                                        .enabledExtensionCount = countOf(names),
                                        .ppEnabledExtensionNames = names.data()};
    VkDevice device = VK_NULL_HANDLE;
    require(vk().CreateDevice(handle, &deviceInfo, nullptr, &device), "open the device");
    return device;
}

} // namespace muster::device
