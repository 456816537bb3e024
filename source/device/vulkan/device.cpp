#include "device/vulkan/device.hpp"

#include "device/errors.hpp"
#include "device/vulkan/instance.hpp"

#include <fmt/format.h>

namespace muster::device {

Device::Device(Instance& owner, const Adapter& source, Extras wanted)
    : instance(owner), adapter(source), extras(std::move(wanted)), handle(adapter.open(extras)) {
    vk().GetDeviceQueue(handle, adapter.queueFamily, 0, &queue);
    const VkCommandPoolCreateInfo poolInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                           .queueFamilyIndex = adapter.queueFamily};
    require(vk().CreateCommandPool(handle, &poolInfo, nullptr, &pool), "create a command pool");
    const VkCommandBufferAllocateInfo commandsInfo{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    require(vk().AllocateCommandBuffers(handle, &commandsInfo, &commands), "create a command buffer");
    const VkFenceCreateInfo fenceInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    require(vk().CreateFence(handle, &fenceInfo, nullptr, &fence), "create a fence");
}

Device::~Device() {
    if (isHung()) return;
    vk().DestroyFence(handle, fence, nullptr);
    vk().DestroyCommandPool(handle, pool, nullptr);
    vk().DestroyDevice(handle, nullptr);
}

void Device::submit(const std::function<void(VkCommandBuffer)>& record, uint32_t timeoutMilliseconds) {
    state = State::Lost; // Until the commands are known to have run, the next user gets a new device.
    const VkCommandBufferBeginInfo beginInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                             .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    require(vk().BeginCommandBuffer(commands, &beginInfo), "record commands");
    record(commands);
    waitForEarlierCommands(commands);
    require(vk().EndCommandBuffer(commands), "record commands");
    instance.requireNoErrors();

    const VkSubmitInfo submitInfo{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    require(vk().QueueSubmit(queue, 1, &submitInfo, fence), "start the commands");
    const uint64_t nanoseconds = timeoutMilliseconds ? timeoutMilliseconds * uint64_t{1'000'000} : UINT64_MAX;
    const VkResult result = vk().WaitForFences(handle, 1, &fence, VK_TRUE, nanoseconds);
    if (result == VK_TIMEOUT) {
        state = State::Hung;
        throw DeviceError(fmt::format("timed out: the device didn't finish in {} ms", timeoutMilliseconds));
    }
    require(result, "finish the commands");
    require(vk().ResetFences(handle, 1, &fence), "reset a fence");
    state = State::Idle;
    instance.requireNoErrors();
}

void waitForEarlierCommands(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                  .dstAccessMask =
                                      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vk().CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr,
                            0, nullptr);
}

Objects::~Objects() {
    if (device.isHung()) return;
    for (auto destroy = destructors.rbegin(); destroy != destructors.rend(); ++destroy) (*destroy)();
}

VkDeviceMemory Objects::allocate(const VkMemoryRequirements& needs, bool onHost) {
    const VkMemoryPropertyFlags required =
        onHost ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    const VkMemoryPropertyFlags preferred =
        onHost ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkPhysicalDeviceMemoryProperties& memory = device.adapter.memory;
    for (const VkMemoryPropertyFlags wanted : {required | preferred, required}) {
        for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if (!(needs.memoryTypeBits >> type & 1) || (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
                continue;
            const VkMemoryAllocateInfo info{
                .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
            return make(vk().AllocateMemory, vk().FreeMemory, info, "allocate memory");
        }
    }
    throw DeviceError("the device has no suitable type of memory");
}

std::pair<VkBuffer, VkDeviceMemory> Objects::buffer(size_t size, VkBufferUsageFlags usage, bool onHost) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = size,
                                  .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer handle = make(vk().CreateBuffer, vk().DestroyBuffer, info, "create a buffer");
    VkMemoryRequirements needs;
    vk().GetBufferMemoryRequirements(device.handle, handle, &needs);
    VkDeviceMemory memory = allocate(needs, onHost);
    require(vk().BindBufferMemory(device.handle, handle, memory, 0), "bind a buffer's memory");
    return {handle, memory};
}

VkBuffer Objects::deviceBuffer(size_t size, VkBufferUsageFlags usage) { return buffer(size, usage, false).first; }

MappedBuffer Objects::hostBuffer(size_t size, VkBufferUsageFlags usage) {
    const auto [handle, memory] = buffer(size, usage, true);
    void* data = nullptr;
    require(vk().MapMemory(device.handle, memory, 0, VK_WHOLE_SIZE, 0, &data), "map memory");
    return {handle, {static_cast<uint8_t*>(data), size}};
}

VkImage Objects::image(const VkImageCreateInfo& info) {
    VkImage handle = make(vk().CreateImage, vk().DestroyImage, info, "create an image");
    VkMemoryRequirements needs;
    vk().GetImageMemoryRequirements(device.handle, handle, &needs);
    require(vk().BindImageMemory(device.handle, handle, allocate(needs, false), 0), "bind an image's memory");
    return handle;
}

} // namespace muster::device
