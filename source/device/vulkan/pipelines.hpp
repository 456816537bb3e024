#pragma once

#include "device/run/compiled_stage.hpp"
#include "device/vulkan/resources.hpp"

#include <deque>

namespace muster::device {

/// A pipeline's shader modules, with their specialization and subgroup settings.
class ShaderStages {
public:
    /// Unless it is 0, the subgroup size is for the stages that use subgroups and don't ask for one themselves.
    ShaderStages(Objects& objects, const Pipeline& pipeline, std::span<const CompiledStage> stages,
                 uint32_t subgroupSize);
    ShaderStages(const ShaderStages&) = delete;
    ShaderStages& operator=(const ShaderStages&) = delete;

    std::vector<VkPipelineShaderStageCreateInfo> infos;

private:
    struct Details {
        std::vector<VkSpecializationMapEntry> entries;
        std::vector<uint64_t> values;
        VkSpecializationInfo specialization;
        VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroupSize;
    };
    std::deque<Details> details;
};

/// A graphics pipeline's attachments.
class RenderTarget {
public:
    RenderTarget(Objects& objects, Resources& resources, const Script& source, const GraphicsState& graphics);

    void recordBegin(VkCommandBuffer commands) const;
    /// Between `recordBegin` and the end of the render pass.
    void recordClear(VkCommandBuffer commands, const SetClearValue& values) const;

    const GraphicsState& state;
    VkRenderPass renderPass = VK_NULL_HANDLE;
    uint32_t colorCount = 0; ///< Counting unused locations.
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;

private:
    const Script& script;
    VkFramebuffer framebuffer = VK_NULL_HANDLE;
    VkImageAspectFlags depthStencilAspects = 0;
};

VkPipeline createComputePipeline(Objects& objects, const ShaderStages& stages, VkPipelineLayout layout);

/// Vertex inputs are bound in the order of their locations.
VkPipeline createGraphicsPipeline(Objects& objects, const ShaderStages& stages, VkPipelineLayout layout,
                                  const RenderTarget& target, VkPrimitiveTopology topology,
                                  const std::map<uint32_t, VertexInput>& vertexInputs);

} // namespace muster::device
