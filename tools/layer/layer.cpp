// The layer's side of the loader's interface, version 2: how it joins the chain of calls of each instance and device.
#include "tools/layer/device_calls.hpp"
#include "tools/layer/objects.hpp"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace muster::layer {
namespace {

constexpr uint32_t interfaceVersion = 2;

/// The loader lists the layers below in the create info. Each takes the first, and leaves the rest to that one.
template <class LoaderInfo>
auto takeNextLayer(const void* chain, VkStructureType type) {
    const auto* info = findInChain<LoaderInfo>(chain, type);
    while (info->function != VK_LAYER_LINK_INFO) info = findInChain<LoaderInfo>(info->pNext, type);
    auto& list = const_cast<LoaderInfo*>(info)->u.pLayerInfo;
    return *std::exchange(list, list->pNext);
}

bool enables(const auto& info, std::string_view extension) {
    return std::ranges::count(std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount), extension) != 0;
}

template <class Function>
void load(const Instance& instance, Function& function, const char* name) {
    function = reinterpret_cast<Function>(instance.nextProcAddr(instance.handle, name));
}

VKAPI_ATTR VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                              VkInstance* handle) {
    auto instance = std::make_unique<Instance>();
    instance->nextProcAddr =
        takeNextLayer<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
            .pfnNextGetInstanceProcAddr;
    PFN_vkCreateInstance create = nullptr;
    load(*instance, create, "vkCreateInstance");
    if (const VkResult result = create(info, allocator, handle); result != VK_SUCCESS) return result;

    instance->handle = *handle;
    if (info->pApplicationInfo != nullptr) instance->apiVersion = info->pApplicationInfo->apiVersion;
    instance->hasDebugUtils = enables(*info, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    load(*instance, instance->destroy, "vkDestroyInstance");
    load(*instance, instance->createMessenger, "vkCreateDebugUtilsMessengerEXT");
    load(*instance, instance->destroyMessenger, "vkDestroyDebugUtilsMessengerEXT");
    load(*instance, instance->getProperties, "vkGetPhysicalDeviceProperties");
    load(*instance, instance->getProperties2, "vkGetPhysicalDeviceProperties2");
    try {
        instance->client = std::make_unique<Client>();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "muster: warning: %s; no shader is checked\n", error.what());
    }
    Registry<Instance>::all().add(*handle, std::move(instance));
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL destroyInstance(VkInstance handle, const VkAllocationCallbacks* allocator) {
    if (handle != VK_NULL_HANDLE) Registry<Instance>::all().take(handle)->destroy(handle, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL createMessenger(VkInstance handle, const VkDebugUtilsMessengerCreateInfoEXT* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkDebugUtilsMessengerEXT* messenger) {
    Instance& instance = instanceOf(handle);
    const VkResult result = instance.createMessenger(handle, info, allocator, messenger);
    if (result == VK_SUCCESS) instance.addMessenger(*messenger, *info);
    return result;
}

VKAPI_ATTR void VKAPI_CALL destroyMessenger(VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                                            const VkAllocationCallbacks* allocator) {
    Instance& instance = instanceOf(handle);
    instance.removeMessenger(messenger);
    instance.destroyMessenger(handle, messenger, allocator);
}

/// Asks only what the application itself might, so that a validation layer below has nothing to say.
Device::SubgroupSizes askSubgroupSizes(const Instance& instance, VkPhysicalDevice adapter,
                                       const VkDeviceCreateInfo& info) {
    VkPhysicalDeviceSubgroupSizeControlProperties range{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroups{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups};
    instance.getProperties(adapter, &all.properties);
    const uint32_t version = std::min(instance.apiVersion, all.properties.apiVersion);
    if (version < VK_API_VERSION_1_1) return {};
    if (version >= VK_API_VERSION_1_3 || enables(info, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
        subgroups.pNext = &range;
    instance.getProperties2(adapter, &all);
    return {.usual = subgroups.subgroupSize, .least = range.minSubgroupSize, .most = range.maxSubgroupSize};
}

VKAPI_ATTR VkResult VKAPI_CALL createDevice(VkPhysicalDevice adapter, const VkDeviceCreateInfo* info,
                                            const VkAllocationCallbacks* allocator, VkDevice* handle) {
    Instance& instance = instanceOf(adapter);
    const VkLayerDeviceLink next =
        takeNextLayer<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const auto create =
        reinterpret_cast<PFN_vkCreateDevice>(next.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
    if (const VkResult result = create(adapter, info, allocator, handle); result != VK_SUCCESS) return result;

    auto device = std::make_unique<Device>();
    device->handle = *handle;
    device->instance = &instance;
    device->nextProcAddr = next.pfnNextGetDeviceProcAddr;
    device->subgroupSizes = askSubgroupSizes(instance, adapter, *info);
#define MUSTER_LOAD(name) device->next.name = reinterpret_cast<PFN_vk##name>(device->nextProcAddr(*handle, "vk" #name));
    MUSTER_DEVICE_FUNCTIONS(MUSTER_LOAD)
#undef MUSTER_LOAD
    Registry<Device>::all().add(*handle, std::move(device));
    return VK_SUCCESS;
}

/// A function that the layers below lack must stay missing, since applications test for it.
PFN_vkVoidFunction preferOwn(PFN_vkVoidFunction own, PFN_vkVoidFunction below) { return own && below ? own : below; }

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getDeviceProcAddr(VkDevice handle, const char* name) {
    if (name == std::string_view("vkGetDeviceProcAddr")) return reinterpret_cast<PFN_vkVoidFunction>(getDeviceProcAddr);
    const Device& device = deviceOf(handle);
    return preferOwn(deviceHook(*device.instance, name), device.nextProcAddr(handle, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance handle, const char* text) {
    const std::string_view name = text;
    const auto erased = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
    if (name == "vkGetInstanceProcAddr") return erased(getInstanceProcAddr);
    if (name == "vkGetDeviceProcAddr") return erased(getDeviceProcAddr);
    if (name == "vkCreateInstance") return erased(createInstance);
    if (name == "vkDestroyInstance") return erased(destroyInstance);
    if (name == "vkCreateDevice") return erased(createDevice);
    if (handle == VK_NULL_HANDLE) return nullptr;
    const Instance& instance = instanceOf(handle);
    const PFN_vkVoidFunction own = name == "vkCreateDebugUtilsMessengerEXT"    ? erased(createMessenger)
                                   : name == "vkDestroyDebugUtilsMessengerEXT" ? erased(destroyMessenger)
                                                                               : deviceHook(instance, name);
    return preferOwn(own, instance.nextProcAddr(handle, text));
}

} // namespace
} // namespace muster::layer

VKAPI_ATTR VkResult VKAPI_CALL vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    using namespace muster::layer;
    if (pVersionStruct->loaderLayerInterfaceVersion < interfaceVersion) return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = interfaceVersion;
    pVersionStruct->pfnGetInstanceProcAddr = getInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = getDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
