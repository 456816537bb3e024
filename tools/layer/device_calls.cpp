// The calls through which shaders arrive. Each tells muster first and the driver then, so a shader on which the driver
// crashes is still checked.
#include "tools/layer/device_calls.hpp"

#include "tools/layer/stages.hpp"

#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace muster::layer {
namespace {

using Kind = live::Request::Kind;

/// One call that makes pipelines or shader objects.
template <class Info>
class Creation {
public:
    static constexpr bool makesShaderObjects = std::is_same_v<Info, VkShaderCreateInfoEXT>;
    static constexpr VkObjectType type = makesShaderObjects ? VK_OBJECT_TYPE_SHADER_EXT : VK_OBJECT_TYPE_PIPELINE;

    Creation(Device& owner, std::span<const Info> given, bool mayChange)
        : device(owner), infos(given), replacements(owner) {
        device.instance->attempt([&](Client& client) {
            // All stages are sent before any answer is awaited, so that muster works on them at once.
            for (size_t index = 0; index < infos.size(); ++index)
                send(client, index, mayChange && client.settings().optimizes);
            for (const Awaited& each : awaited)
                if (const std::string hash = client.awaitAnswer(each.id); !hash.empty())
                    replace(each, client.loadModule(hash));
            if (client.settings().waits) client.awaitAnswer(client.send({.kind = Kind::Flush}));
        });
        device.instance->deliverFindings();
    }

    const Info* forDriver() const { return changed.empty() ? infos.data() : changed.data(); }

    /// For the names that the application may give them next.
    template <class Handle>
    void remember(const Handle* handles) {
        device.instance->attempt([&](Client&) {
            const std::lock_guard lock(device.mutex);
            for (size_t index = 0; index < numbers.size(); ++index) {
                if (handles[index] == VK_NULL_HANDLE) continue;
                std::vector<uint64_t> named{numbers[index]};
                for (VkPipeline library : librariesOf(infos[index])) {
                    const std::vector<uint64_t>& parts = device.objects[{type, numberOf(library)}];
                    named.insert(named.end(), parts.begin(), parts.end());
                }
                device.objects[{type, numberOf(handles[index])}] = std::move(named);
            }
        });
    }

private:
    struct Awaited {
        uint64_t id;
        size_t info;
        size_t stage;
    };

    static std::span<const VkPipeline> librariesOf(const Info& info) {
        const auto* linked =
            findInChain<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
        if constexpr (std::is_same_v<Info, VkRayTracingPipelineCreateInfoKHR>) linked = info.pLibraryInfo;
        return linked ? std::span(linked->pLibraries, linked->libraryCount) : std::span<const VkPipeline>();
    }

    void send(Client& client, size_t index, bool optimizes) {
        const Info& info = infos[index];
        const uint64_t object = numbers.emplace_back(client.newNumber());
        const auto sendShader = [&](live::Shader shader, size_t stage, bool isReplaceable) {
            const bool asks = optimizes && isReplaceable && !shader.module.empty();
            const uint64_t id = client.send(
                {.kind = asks ? Kind::CheckAndOptimize : Kind::Check, .object = object, .shader = std::move(shader)});
            if (asks) awaited.push_back({id, index, stage});
        };
        if constexpr (makesShaderObjects) {
            sendShader(describeShader(device, client, info), 0, true);
        } else {
            // With the driver's own binaries, a stage's module is ignored and need not be valid.
            const auto* binaries =
                findInChain<VkPipelineBinaryInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
            const bool hasCode = binaries == nullptr || binaries->binaryCount == 0;
            const std::span<const StageInfo> stages = stagesOf(info);
            for (size_t at = 0; at < stages.size(); ++at)
                sendShader(hasCode ? describeShader(device, client, stages[at]) : live::Shader{}, at,
                           canReplaceCode(stages[at]));
        }
    }

    void replace(const Awaited& place, const std::string& code) {
        if (changed.empty()) changed.assign(infos.begin(), infos.end());
        if constexpr (makesShaderObjects)
            replacements.replaceCode(changed[place.info], code);
        else
            replacements.replaceCode(replacements.ownStages(changed[place.info])[place.stage], code);
    }

    Device& device;
    std::span<const Info> infos;
    std::vector<uint64_t> numbers;
    std::vector<Awaited> awaited;
    std::vector<Info> changed;
    Replacements replacements;
};

template <auto Next, class Info>
VKAPI_ATTR VkResult VKAPI_CALL createPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                               const Info* infos, const VkAllocationCallbacks* allocator,
                                               VkPipeline* pipelines) {
    Device& device = deviceOf(handle);
    Creation<Info> creation(device, {infos, count}, true);
    const VkResult result = (device.next.*Next)(handle, cache, count, creation.forDriver(), allocator, pipelines);
    creation.remember(pipelines);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL createRayTracingPipelines(VkDevice handle, VkDeferredOperationKHR deferred,
                                                         VkPipelineCache cache, uint32_t count,
                                                         const VkRayTracingPipelineCreateInfoKHR* infos,
                                                         const VkAllocationCallbacks* allocator,
                                                         VkPipeline* pipelines) {
    Device& device = deviceOf(handle);
    // A deferred operation reads its structures, and writes its handles, after this call has returned.
    const bool endsHere = deferred == VK_NULL_HANDLE;
    Creation<VkRayTracingPipelineCreateInfoKHR> creation(device, {infos, count}, endsHere);
    const VkResult result = device.next.CreateRayTracingPipelinesKHR(handle, deferred, cache, count,
                                                                     creation.forDriver(), allocator, pipelines);
    if (endsHere) creation.remember(pipelines);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL createShaders(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* infos,
                                             const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
    Device& device = deviceOf(handle);
    Creation<VkShaderCreateInfoEXT> creation(device, {infos, count}, true);
    const VkResult result = device.next.CreateShadersEXT(handle, count, creation.forDriver(), allocator, shaders);
    creation.remember(shaders);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL createShaderModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                                  const VkAllocationCallbacks* allocator, VkShaderModule* made) {
    Device& device = deviceOf(handle);
    const VkResult result = device.next.CreateShaderModule(handle, info, allocator, made);
    if (result != VK_SUCCESS) return result;
    device.instance->attempt([&](Client& client) {
        Device::Module module = storeCode(client, info->pCode, info->codeSize);
        const std::lock_guard lock(device.mutex);
        device.modules[numberOf(*made)] = std::move(module);
    });
    return result;
}

/// The handle is forgotten first, since the driver may hand it to another thread as soon as it is free.
template <auto Next, VkObjectType Type, class Handle>
VKAPI_ATTR void VKAPI_CALL destroyObject(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
    Device& device = deviceOf(handle);
    {
        const std::lock_guard lock(device.mutex);
        if (Type == VK_OBJECT_TYPE_SHADER_MODULE)
            device.modules.erase(numberOf(object));
        else
            device.objects.erase({Type, numberOf(object)});
    }
    (device.next.*Next)(handle, object, allocator);
}

void nameObject(Device& device, VkObjectType type, uint64_t handle, const char* name) {
    if (name == nullptr) return;
    device.instance->attempt([&](Client& client) {
        const std::lock_guard lock(device.mutex);
        const auto module = device.modules.find(handle);
        if (type == VK_OBJECT_TYPE_SHADER_MODULE && module != device.modules.end()) module->second.name = name;
        if (const auto known = device.objects.find({type, handle}); known != device.objects.end())
            for (const uint64_t object : known->second)
                client.send({.kind = Kind::Name, .object = object, .name = name});
    });
}

VKAPI_ATTR VkResult VKAPI_CALL setObjectName(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
    Device& device = deviceOf(handle);
    nameObject(device, info->objectType, info->objectHandle, info->pObjectName);
    return device.next.SetDebugUtilsObjectNameEXT(handle, info);
}

VKAPI_ATTR VkResult VKAPI_CALL setMarkerName(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT* info) {
    Device& device = deviceOf(handle);
    // The two lists of types agree on modules and pipelines.
    nameObject(device, static_cast<VkObjectType>(info->objectType), info->object, info->pObjectName);
    return device.next.DebugMarkerSetObjectNameEXT(handle, info);
}

VKAPI_ATTR void VKAPI_CALL destroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator) {
    if (handle == VK_NULL_HANDLE) return;
    const auto device = Registry<Device>::all().take(handle);
    device->instance->deliverFindings();
    device->next.DestroyDevice(handle, allocator);
}

/// For a call that is of interest only as an occasion to call the application's messengers.
template <auto Next, class Handle, class... Arguments>
VKAPI_ATTR VkResult VKAPI_CALL deliverAndPassOn(Handle handle, Arguments... arguments) {
    Device& device = deviceOf(handle);
    device.instance->deliverFindingsNowAndThen();
    return (device.next.*Next)(handle, arguments...);
}

/// Naming the type makes the compiler check the hook's signature, and fill in its template arguments.
template <class Function>
PFN_vkVoidFunction hook(std::type_identity_t<Function> function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

} // namespace

PFN_vkVoidFunction deviceHook(const Instance& instance, std::string_view name) {
    if (name == "vkDestroyDevice") return hook<PFN_vkDestroyDevice>(destroyDevice);
    if (name == "vkCreateShaderModule") return hook<PFN_vkCreateShaderModule>(createShaderModule);
    if (name == "vkCreateComputePipelines")
        return hook<PFN_vkCreateComputePipelines>(createPipelines<&NextLayer::CreateComputePipelines>);
    if (name == "vkCreateGraphicsPipelines")
        return hook<PFN_vkCreateGraphicsPipelines>(createPipelines<&NextLayer::CreateGraphicsPipelines>);
    if (name == "vkCreateRayTracingPipelinesKHR")
        return hook<PFN_vkCreateRayTracingPipelinesKHR>(createRayTracingPipelines);
    if (name == "vkCreateShadersEXT") return hook<PFN_vkCreateShadersEXT>(createShaders);
    if (name == "vkDestroyShaderModule")
        return hook<PFN_vkDestroyShaderModule>(
            destroyObject<&NextLayer::DestroyShaderModule, VK_OBJECT_TYPE_SHADER_MODULE>);
    if (name == "vkDestroyPipeline")
        return hook<PFN_vkDestroyPipeline>(destroyObject<&NextLayer::DestroyPipeline, VK_OBJECT_TYPE_PIPELINE>);
    if (name == "vkDestroyShaderEXT")
        return hook<PFN_vkDestroyShaderEXT>(destroyObject<&NextLayer::DestroyShaderEXT, VK_OBJECT_TYPE_SHADER_EXT>);
    if (name == "vkDebugMarkerSetObjectNameEXT") return hook<PFN_vkDebugMarkerSetObjectNameEXT>(setMarkerName);

    if (!instance.hasDebugUtils) return nullptr;
    if (name == "vkSetDebugUtilsObjectNameEXT") return hook<PFN_vkSetDebugUtilsObjectNameEXT>(setObjectName);
    if (name == "vkDeviceWaitIdle") return hook<PFN_vkDeviceWaitIdle>(deliverAndPassOn<&NextLayer::DeviceWaitIdle>);
    if (name == "vkQueueSubmit") return hook<PFN_vkQueueSubmit>(deliverAndPassOn<&NextLayer::QueueSubmit>);
    if (name == "vkQueueSubmit2") return hook<PFN_vkQueueSubmit2>(deliverAndPassOn<&NextLayer::QueueSubmit2>);
    if (name == "vkQueueSubmit2KHR") return hook<PFN_vkQueueSubmit2KHR>(deliverAndPassOn<&NextLayer::QueueSubmit2KHR>);
    return nullptr;
}

} // namespace muster::layer
