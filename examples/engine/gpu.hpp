// As little Vulkan as the example needs. Objects live until the program ends.
#pragma once

#include <muster/reflect.hpp>
#include <vulkan/vulkan.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

using Code = std::span<const uint32_t>;

class Gpu {
public:
    Gpu();

    /// Draws one triangle, and gives size x size pixels of RGBA. `parameter` is the push constant.
    std::vector<uint8_t> render(Code vertex, Code fragment, uint32_t size, float parameter);
    /// Runs one workgroup, with the values as its one buffer, wherever the kernel binds that.
    void dispatch(Code kernel, std::span<float> values);

private:
    struct Buffer {
        VkBuffer handle;
        void* bytes;
    };

    /// What the shaders' reflection says, as Vulkan objects.
    struct Layout {
        std::vector<VkDescriptorSetLayout> sets;
        VkPushConstantRange pushConstants;
        VkPipelineLayout handle;
    };

    VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);
    Buffer makeBuffer(VkDeviceSize size);
    VkPipelineShaderStageCreateInfo makeStage(VkShaderStageFlagBits stage, Code code);
    Layout makeLayout(std::initializer_list<muster::reflection::EntryPoint> stages);
    VkPipeline makeDrawPipeline(Code vertex, Code fragment, VkPipelineLayout layout, VkRect2D area);
    void submitAndWait(const std::function<void(VkCommandBuffer)>& record);

    VkPhysicalDevice adapter{};
    uint32_t family = 0;
    VkDevice device{};
};
