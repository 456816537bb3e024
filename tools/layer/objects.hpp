// What the layer keeps for each instance and device.
#pragma once

#include "tools/layer/client.hpp"

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace muster::layer {

/// The first structure of that type in a pNext chain, or null.
template <class Struct>
const Struct* findInChain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link != nullptr && link->sType != type) link = link->pNext;
    return reinterpret_cast<const Struct*>(link);
}

/// As the calls that name objects spell a handle. It is a pointer only on 64-bit systems.
template <class Handle>
uint64_t numberOf(Handle handle) {
    if constexpr (std::is_pointer_v<Handle>)
        return reinterpret_cast<uintptr_t>(handle);
    else
        return handle;
}

struct Instance {
    VkInstance handle{};
    PFN_vkGetInstanceProcAddr nextProcAddr{};
    PFN_vkDestroyInstance destroy{};
    PFN_vkCreateDebugUtilsMessengerEXT createMessenger{};
    PFN_vkDestroyDebugUtilsMessengerEXT destroyMessenger{};
    PFN_vkGetPhysicalDeviceProperties getProperties{};
    PFN_vkGetPhysicalDeviceProperties2 getProperties2{};
    uint32_t apiVersion = VK_API_VERSION_1_0;
    bool hasDebugUtils = false;
    std::unique_ptr<Client> client; ///< Null if muster can't be reached.

    /// Runs the layer's own part of a call. Nothing that goes wrong there reaches the application.
    template <class Work>
    void attempt(const Work& work) noexcept {
        try {
            if (client && client->isConnected()) work(*client);
        } catch (const std::exception& error) {
            client->giveUp(error.what());
        }
    }

    void addMessenger(VkDebugUtilsMessengerEXT messenger, const VkDebugUtilsMessengerCreateInfoEXT& info) noexcept;
    /// It first gets the findings that are about to come.
    void removeMessenger(VkDebugUtilsMessengerEXT messenger) noexcept;
    /// Vulkan lets a messenger be called only inside a call of the application's, so findings wait for the next one.
    void deliverFindings() noexcept;
    /// For calls that are made many times a frame.
    void deliverFindingsNowAndThen() noexcept;

private:
    std::mutex messengersMutex;
    std::map<VkDebugUtilsMessengerEXT, VkDebugUtilsMessengerCreateInfoEXT> messengers;
    std::atomic<bool> hasMessengers = false;
    std::atomic<Client::Clock::time_point> nextDelivery{};
};

/// The device's functions that the layer calls, by their names without "vk".
#define MUSTER_DEVICE_FUNCTIONS(X)                                                                                     \
    X(DestroyDevice)                                                                                                   \
    X(CreateShaderModule)                                                                                              \
    X(DestroyShaderModule)                                                                                             \
    X(CreateComputePipelines)                                                                                          \
    X(CreateGraphicsPipelines)                                                                                         \
    X(CreateRayTracingPipelinesKHR)                                                                                    \
    X(DestroyPipeline)                                                                                                 \
    X(CreateShadersEXT)                                                                                                \
    X(DestroyShaderEXT)                                                                                                \
    X(SetDebugUtilsObjectNameEXT)                                                                                      \
    X(DebugMarkerSetObjectNameEXT)                                                                                     \
    X(DeviceWaitIdle)                                                                                                  \
    X(QueueSubmit)                                                                                                     \
    X(QueueSubmit2)                                                                                                    \
    X(QueueSubmit2KHR)

struct NextLayer {
#define MUSTER_DECLARE(name) PFN_vk##name name{};
    MUSTER_DEVICE_FUNCTIONS(MUSTER_DECLARE) // NOLINT(readability-identifier-naming): Vulkan's own names.
#undef MUSTER_DECLARE
};

struct Device {
    VkDevice handle{};
    Instance* instance = nullptr;
    PFN_vkGetDeviceProcAddr nextProcAddr{};
    NextLayer next;
    /// All 0 if the application's version of Vulkan doesn't tell.
    struct SubgroupSizes {
        uint32_t usual = 0;
        uint32_t least = 0;
        uint32_t most = 0;
    } subgroupSizes;

    struct Module {
        std::string hash;
        std::string name;
        uint32_t spirvVersion = 0;
    };
    std::mutex mutex; ///< For the maps, whose keys are handles.
    std::unordered_map<uint64_t, Module> modules;
    /// The layer's numbers for what a name would apply to: the object, and the libraries that it was linked from.
    std::map<std::pair<VkObjectType, uint64_t>, std::vector<uint64_t>> objects;
};

/// Finds an instance from itself or its physical devices, and a device from itself or its queues: the first word of
/// each such object points at the loader's table for the whole family.
template <class Object>
class Registry {
public:
    /// It is never destroyed, since an application may still call Vulkan while it exits.
    static Registry& all() {
        static auto* const registry = new Registry;
        return *registry;
    }

    void add(const void* handle, std::unique_ptr<Object> object) {
        const std::unique_lock lock(mutex);
        objects[familyOf(handle)] = std::move(object);
    }
    Object& at(const void* handle) {
        const std::shared_lock lock(mutex);
        return *objects.at(familyOf(handle));
    }
    std::unique_ptr<Object> take(const void* handle) {
        const std::unique_lock lock(mutex);
        return std::move(objects.extract(familyOf(handle)).mapped());
    }

private:
    static const void* familyOf(const void* handle) { return *static_cast<const void* const*>(handle); }

    std::shared_mutex mutex;
    std::unordered_map<const void*, std::unique_ptr<Object>> objects;
};

inline Instance& instanceOf(const void* handle) { return Registry<Instance>::all().at(handle); }
inline Device& deviceOf(const void* handle) { return Registry<Device>::all().at(handle); }

} // namespace muster::layer
