// As little Vulkan as the example needs. Objects live until the program ends.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

using Code = std::span<const uint32_t>;

class Gpu {
public:
    Gpu();

    /// Draws one triangle, and gives size x size pixels of RGBA.
    std::vector<uint8_t> render(Code vertex, Code fragment, uint32_t size);
    /// Runs one workgroup, with the values as its buffer at binding 0.
    void dispatch(Code kernel, std::span<float> values);

private:
    struct Buffer {
        VkBuffer handle;
        void* bytes;
    };

    VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);
    Buffer makeBuffer(VkDeviceSize size);
    VkPipelineShaderStageCreateInfo makeStage(VkShaderStageFlagBits stage, Code code);
    VkPipelineLayout makeLayout(std::span<const VkDescriptorSetLayout> sets);
    VkPipeline makeDrawPipeline(Code vertex, Code fragment, VkRect2D area);
    void submitAndWait(const std::function<void(VkCommandBuffer)>& record);

    VkPhysicalDevice adapter{};
    uint32_t family = 0;
    VkDevice device{};
};
