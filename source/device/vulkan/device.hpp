#pragma once

#include "device/vulkan/adapter.hpp"

#include <functional>
#include <span>

namespace muster::device {

class Instance;

/// An open device with one queue, which does one thing at a time.
class Device {
public:
    Device(Instance& owner, const Adapter& source, Extras wanted);
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    /// Records commands, runs them and waits for them; without end if the timeout is 0.
    void submit(const std::function<void(VkCommandBuffer)>& record, uint32_t timeoutMilliseconds = 0);

    bool isUsable() const { return state == State::Idle; }
    /// A wait timed out. The device is still at work, so nothing of it may be destroyed.
    bool isHung() const { return state == State::Hung; }

    Instance& instance;
    const Adapter& adapter;
    const Extras extras;
    VkDevice handle;

private:
    enum class State : uint8_t { Idle, Hung, Lost };

    State state = State::Idle;
    VkQueue queue = VK_NULL_HANDLE;
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;
};

/// Makes all that earlier commands wrote visible to later ones and to the host.
void waitForEarlierCommands(VkCommandBuffer commands);

struct MappedBuffer {
    VkBuffer handle = VK_NULL_HANDLE;
    std::span<uint8_t> bytes{};
};

/// Creates Vulkan objects, and destroys them in reverse order when it ends.
class Objects {
public:
    explicit Objects(Device& owner) : device(owner) {}
    ~Objects();
    Objects(const Objects&) = delete;
    Objects& operator=(const Objects&) = delete;

    template <class Handle>
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

    template <class Create, class Handle, class Info>
    Handle make(Create create, Destroy<Handle> destroy, const Info& info, const char* doing) {
        Handle handle = VK_NULL_HANDLE;
        if constexpr (std::is_same_v<Handle, VkPipeline>)
            require(create(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &handle), doing);
        else
            require(create(device.handle, &info, nullptr, &handle), doing);
        destructors.emplace_back([=, this] { destroy(device.handle, handle, nullptr); });
        return handle;
    }

    VkBuffer deviceBuffer(size_t size, VkBufferUsageFlags usage);
    MappedBuffer hostBuffer(size_t size, VkBufferUsageFlags usage);
    VkImage image(const VkImageCreateInfo& info);

    Device& device;

private:
    VkDeviceMemory allocate(const VkMemoryRequirements& needs, bool onHost);
    std::pair<VkBuffer, VkDeviceMemory> buffer(size_t size, VkBufferUsageFlags usage, bool onHost);

    std::vector<std::function<void()>> destructors;
};

} // namespace muster::device
