#pragma once

#include <vulkan/vulkan_core.h>

#include <vector>

// clang-format off
#define MUSTER_VULKAN_FUNCTIONS(X) \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory) \
    X(BindImageMemory) X(CmdBeginRenderPass) X(CmdBindDescriptorSets) X(CmdBindIndexBuffer) X(CmdBindPipeline) \
    X(CmdBindVertexBuffers) X(CmdClearAttachments) X(CmdClearColorImage) X(CmdClearDepthStencilImage) \
    X(CmdCopyBuffer) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) X(CmdDispatch) X(CmdDraw) X(CmdDrawIndexed) \
    X(CmdEndRenderPass) X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdResetQueryPool) X(CmdWriteTimestamp) \
    X(CreateBuffer) X(CreateBufferView) X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
    X(CreateDescriptorSetLayout) X(CreateDevice) X(CreateFence) X(CreateFramebuffer) X(CreateGraphicsPipelines) \
    X(CreateImage) X(CreateImageView) X(CreateInstance) X(CreatePipelineLayout) X(CreateQueryPool) \
    X(CreateRenderPass) X(CreateSampler) X(CreateShaderModule) X(DestroyBuffer) X(DestroyBufferView) \
    X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyDevice) X(DestroyFence) \
    X(DestroyFramebuffer) X(DestroyImage) X(DestroyImageView) X(DestroyPipeline) X(DestroyPipelineLayout) \
    X(DestroyQueryPool) X(DestroyRenderPass) X(DestroySampler) X(DestroyShaderModule) X(EndCommandBuffer) \
    X(EnumerateDeviceExtensionProperties) X(EnumerateInstanceExtensionProperties) X(EnumeratePhysicalDevices) \
    X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetImageMemoryRequirements) \
    X(GetInstanceProcAddr) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFormatProperties) \
    X(GetPhysicalDeviceImageFormatProperties) X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
    X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties) X(GetQueryPoolResults) X(MapMemory) \
    X(QueueSubmit) X(ResetFences) X(UpdateDescriptorSets) X(WaitForFences)
// clang-format on

namespace muster::device {

struct Api {
#define MUSTER_DECLARE(name) PFN_vk##name name;
    MUSTER_VULKAN_FUNCTIONS(MUSTER_DECLARE) // NOLINT(readability-identifier-naming): Vulkan's own names.
#undef MUSTER_DECLARE
};

/// The loader's functions, which serve every instance and device. Loads it on first use.
const Api& vk();

/// Throws a `DeviceError` that says what was being done.
void require(VkResult result, const char* doing);

/// Calls one of Vulkan's functions that give a count and then an array.
template <class Item, class Function, class... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
    uint32_t count = 0;
    function(arguments..., &count, nullptr);
    std::vector<Item> items(count);
    function(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

uint32_t countOf(const auto& container) { return static_cast<uint32_t>(container.size()); }

} // namespace muster::device
