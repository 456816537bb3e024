#include "device/vulkan/adapter.hpp"

#include "device/errors.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace muster::device {
namespace {

using registry::Flag;
using registry::Structure;

// Vulkan's registry has these rules only as prose, in the valid usage of VkDeviceCreateInfo and of the features.
using NamePair = std::pair<std::string_view, std::string_view>;
constexpr NamePair featureNeeds[] = {
    {"multiviewGeometryShader", "multiview"},
    {"multiviewMeshShader", "multiview"},
    {"multiviewTessellationShader", "multiview"},
    {"primitiveFragmentShadingRateMeshShader", "primitiveFragmentShadingRate"},
    {"rayTracingPipelineShaderGroupHandleCaptureReplayMixed", "rayTracingPipelineShaderGroupHandleCaptureReplay"},
    {"robustBufferAccess2", "robustBufferAccess"},
    {"sparseImageFloat32AtomicAdd", "shaderImageFloat32AtomicAdd"},
    {"sparseImageFloat32AtomicMinMax", "shaderImageFloat32AtomicMinMax"},
    {"sparseImageFloat32Atomics", "shaderImageFloat32Atomics"},
    {"sparseImageInt64Atomics", "shaderImageInt64Atomics"},
    {"variablePointers", "variablePointersStorageBuffer"},
};
constexpr NamePair incompatibilities[] = {
    {"VK_EXT_buffer_device_address", "VK_KHR_buffer_device_address"},
    {"descriptorBuffer", "VK_AMD_shader_fragment_mask"},
    {"fragmentDensityMap", "attachmentFragmentShadingRate"},
    {"fragmentDensityMap", "pipelineFragmentShadingRate"},
    {"fragmentDensityMap", "primitiveFragmentShadingRate"},
    {"shadingRateImage", "attachmentFragmentShadingRate"},
    {"shadingRateImage", "pipelineFragmentShadingRate"},
    {"shadingRateImage", "primitiveFragmentShadingRate"},
};
constexpr std::string_view portabilitySubset = "VK_KHR_portability_subset";

bool isAmong(std::string_view name, const Extras& extras) {
    return extras.extensions.contains(std::string(name)) ||
           std::ranges::any_of(extras.features, [&](const Flag* flag) { return flag->name == name; });
}

/// Robustness and the like change what a program does or costs, so they are on only when asked for.
bool onlyAllowsMore(const Flag& flag) {
    const std::string name = lowerCase(flag.name);
    for (const char* word : {"robust", "protected", "capturereplay", "multidevice"})
        if (name.find(word) != std::string::npos) return false;
    return true;
}

bool isAlwaysOn(const Flag& flag) { return structureOf(flag).coversVersion && onlyAllowsMore(flag); }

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

void requireCompatible(const Extras& extras) {
    for (const auto& [one, other] : incompatibilities)
        if (isAmong(one, extras) && isAmong(other, extras))
            throw Unsupported(fmt::format("{} together with {}", one, other));
}

Adapter::Adapter(VkPhysicalDevice device) : handle(device) {
    vk().GetPhysicalDeviceProperties(handle, &properties);
    vk().GetPhysicalDeviceMemoryProperties(handle, &memory);
    version = std::min(properties.apiVersion, VK_HEADER_VERSION_COMPLETE);
    for (const auto& each : enumerate<VkExtensionProperties>(vk().EnumerateDeviceExtensionProperties, handle, nullptr))
        extensions.insert(each.extensionName);
    for (const auto& each : enumerate<VkExtensionProperties>(vk().EnumerateInstanceExtensionProperties, nullptr))
        ofInstance.insert(each.extensionName);
    extensions.erase(VK_AMD_NEGATIVE_VIEWPORT_HEIGHT_EXTENSION_NAME); // It is forbidden since Vulkan 1.1.

    const auto families = enumerate<VkQueueFamilyProperties>(vk().GetPhysicalDeviceQueueFamilyProperties, handle);
    for (uint32_t index = 0; index < families.size() && !(queue.queueFlags & VK_QUEUE_GRAPHICS_BIT); ++index) {
        if (!(families[index].queueFlags & VK_QUEUE_COMPUTE_BIT)) continue;
        queueFamily = index;
        queue = families[index];
    }

    VkPhysicalDeviceDriverProperties driver{}; // NOLINT(bugprone-invalid-enum-default-initialization): 0 for unknown.
    driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES;
    subgroupSizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    if (version >= VK_API_VERSION_1_1) query(&subgroups);
    Extras unused;
    if (enableExtension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, unused)) query(&driver);
    if (enableExtension(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, unused)) query(&subgroupSizes);
    info = {.name = properties.deviceName,
            .type = typeText(properties.deviceType),
            .driver = driver.driverName[0] ? fmt::format("{} {}", driver.driverName, driver.driverInfo)
                                           : versionText(properties.driverVersion),
            .vulkanVersion = versionText(properties.apiVersion),
            .isLavapipe = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE,
            .subgroupSize = subgroups.subgroupSize};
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
    Extras more = extras;
    if (!(name.starts_with("VK_") ? enableExtension(name, more) : enableFlag(name, more))) return false;
    extras = std::move(more);
    return true;
}

bool Adapter::enableFlag(std::string_view name, Extras& extras) const {
    for (const Flag* flag : registry::flagsNamed(name)) {
        if (!has(*flag)) continue;
        for (const auto& [feature, need] : featureNeeds)
            if (feature == flag->name && !enable(need, extras)) return false;
        const Structure& structure = structureOf(*flag);
        const auto owners = split(structure.extensions, ' ');
        const auto add = [&](std::string_view extension) { return addExtension(extension, extras); };
        // An extension that a version has taken in may still be the only way to some of its features.
        if ((structure.version == 0 || structure.version > version) && std::ranges::none_of(owners, add)) continue;
        if (structure.holdsFeatures && !isAlwaysOn(*flag)) extras.features.insert(flag);
        return true;
    }
    return false;
}

bool Adapter::enableExtension(std::string_view name, Extras& extras) const {
    const auto known = std::ranges::find(registry::extensions, name, &registry::Extension::name);
    if (known != registry::extensions.end() && known->coreVersion != 0 && known->coreVersion <= version) return true;
    return addExtension(name, extras);
}

bool Adapter::addExtension(std::string_view name, Extras& extras) const {
    if (!extensions.contains(name) && !ofInstance.contains(name)) return false;
    const auto known = std::ranges::find(registry::extensions, name, &registry::Extension::name);
    const bool isKnown = known != registry::extensions.end();
    if (!(ofInstance.contains(name) ? extras.instanceExtensions : extras.extensions).emplace(name).second || !isKnown)
        return true;

    const auto enableAll = [&](std::string_view way) {
        Extras more = extras;
        const auto enableOne = [&](std::string_view need) { return need.empty() || enable(need, more); };
        if (!std::ranges::all_of(split(way, '+'), enableOne)) return false;
        extras = std::move(more);
        return true;
    };
    if (std::ranges::none_of(split(known->needs, ' '), enableAll)) return false;
    // Scripts can't name most extensions' features, and count on them to come with the extension.
    for (const Flag& flag : registry::flags) {
        const Structure& structure = structureOf(flag);
        if (!structure.holdsFeatures || structure.extensions.find(name) == std::string_view::npos) continue;
        const auto owners = split(structure.extensions, ' ');
        if (std::ranges::find(owners, name) != owners.end() && onlyAllowsMore(flag))
            enable(fmt::format("{}.{}", structure.name, flag.name), extras);
    }
    return true;
}

bool Adapter::isOnUnasked(const Flag& flag, const Extras& extras) const {
    if (!isAlwaysOn(flag) || !has(flag)) return false;
    // Two that can't always be combined with what a script asks for. No script can use either without asking.
    if (flag.name == "bufferDeviceAddress") return !isAmong(VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, extras);
    return !flag.name.ends_with("BufferUpdateAfterBind") || !isAmong("robustBufferAccess", extras);
}

VkDevice Adapter::open(Extras extras) const {
    addExtension(portabilitySubset, extras); // A device that has it must be opened with it.
    std::map<uint32_t, Block> blocks;
    for (const Flag& flag : registry::flags) {
        const Structure& structure = structureOf(flag);
        if (!structure.holdsFeatures || !(extras.features.contains(&flag) || isOnUnasked(flag, extras))) continue;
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
