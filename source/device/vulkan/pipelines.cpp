#include "device/vulkan/pipelines.hpp"

#include "device/errors.hpp"
#include "device/vulkan/instance.hpp"

#include <fmt/format.h>

namespace muster::device {
namespace {

/// The size to ask the driver for; 0 for none.
uint32_t requiredSubgroupSize(const Adapter& adapter, const AttachedShader& attached, const CompiledStage& stage,
                              uint32_t chosen) {
    const auto& sizes = adapter.subgroupSizes;
    const bool canRequire = (sizes.requiredSubgroupSizeStages & static_cast<uint32_t>(attached.stage)) != 0;
    if (attached.subgroup.size == SubgroupControl::Size::Any &&
        (chosen == 0 || (!canRequire && (chosen == adapter.subgroups.subgroupSize || !stage.usesSubgroups()))))
        return 0;
    if (!canRequire) throw Unsupported("a required subgroup size in this stage");
    const uint32_t size = attached.subgroup.sizeAmong(sizes.minSubgroupSize, sizes.maxSubgroupSize, chosen);
    if (attached.stage == Stage::Compute)
        requireWithinLimit((stage.invocations() + size - 1) / size, sizes.maxComputeWorkgroupSubgroups,
                           "maxComputeWorkgroupSubgroups");
    return size;
}

} // namespace

ShaderStages::ShaderStages(Objects& objects, const Pipeline& pipeline, std::span<const CompiledStage> stages,
                           uint32_t subgroupSize) {
    const Adapter& adapter = objects.device.adapter;
    for (size_t index = 0; index < stages.size(); ++index) {
        const AttachedShader& attached = pipeline.shaders[index];
        Details& own = details.emplace_back();
        for (const Specialization& each : attached.specializations) {
            own.entries.push_back({each.id, countOf(own.values) * uint32_t{sizeof each.pattern}, each.size});
            own.values.push_back(each.pattern);
        }
        own.specialization = {countOf(own.entries), own.entries.data(), std::span(own.values).size_bytes(),
                              own.values.data()};
        const uint32_t required = requiredSubgroupSize(adapter, attached, stages[index], subgroupSize);
        own.subgroupSize = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
                            required};
        VkPipelineShaderStageCreateFlags flags = attached.subgroup.flags;
        if (required != 0) flags &= ~VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
        const bool varies = (flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT) != 0;
        const uint32_t usual = varies ? adapter.subgroupSizes.maxSubgroupSize : adapter.subgroups.subgroupSize;
        attached.subgroup.requireFull(stages[index].workgroupSize[0], required != 0 ? required : usual);
        const VkShaderModuleCreateInfo moduleInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                  .codeSize = std::span(stages[index].words).size_bytes(),
                                                  .pCode = stages[index].words.data()};
        infos.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                         .pNext = required != 0 ? &own.subgroupSize : nullptr,
                         .flags = flags,
                         .stage = static_cast<VkShaderStageFlagBits>(attached.stage),
                         .module = objects.make(vk().CreateShaderModule, vk().DestroyShaderModule, moduleInfo,
                                                "create a shader module"),
                         .pName = attached.entry.c_str(),
                         .pSpecializationInfo = own.entries.empty() ? nullptr : &own.specialization});
    }
    objects.device.instance.requireNoErrors();
}

RenderTarget::RenderTarget(Objects& objects, Resources& resources, const Script& source, const GraphicsState& graphics)
    : state(graphics), colorCount(graphics.colors.rbegin()->first + 1), script(source) {
    const Adapter& adapter = objects.device.adapter;
    if (!(adapter.queue.queueFlags & VK_QUEUE_GRAPHICS_BIT)) throw Unsupported("a graphics queue");

    std::vector<VkAttachmentDescription> descriptions;
    std::vector<VkImageView> views;
    const auto add = [&](Attachment attachment) {
        const Buffer& buffer = script.buffers[attachment.buffer];
        descriptions.push_back({.format = buffer.type.format,
                                .samples = static_cast<VkSampleCountFlagBits>(buffer.samples),
                                .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
        views.push_back(resources.attachmentView(attachment));
        return VkAttachmentReference{countOf(views) - 1, VK_IMAGE_LAYOUT_GENERAL};
    };
    const VkAttachmentReference unused{VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
    std::vector<VkAttachmentReference> colors(colorCount, unused);
    std::vector<VkAttachmentReference> resolves(colorCount, unused);
    auto nextResolve = state.resolves.begin();
    for (const auto& [location, color] : state.colors) {
        colors[location] = add(color);
        const VkFormat format = descriptions.back().format;
        if (state.blend.blendEnable)
            requireFormatFeature(formatSupport(adapter, format).optimalTilingFeatures,
                                 VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT, format, "blending");
        if (nextResolve != state.resolves.end()) resolves[location] = add({*nextResolve++});
    }
    samples = descriptions[0].samples;
    const VkAttachmentReference depthStencil = state.depthStencil ? add({*state.depthStencil}) : unused;
    if (state.depthStencil) depthStencilAspects = resources.aspects(*state.depthStencil);

    const VkSubpassDescription subpass{.colorAttachmentCount = colorCount,
                                       .pColorAttachments = colors.data(),
                                       .pResolveAttachments = resolves.data(),
                                       .pDepthStencilAttachment = &depthStencil};
    const VkRenderPassCreateInfo passInfo{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                          .attachmentCount = countOf(descriptions),
                                          .pAttachments = descriptions.data(),
                                          .subpassCount = 1,
                                          .pSubpasses = &subpass};
    renderPass = objects.make(vk().CreateRenderPass, vk().DestroyRenderPass, passInfo, "create a render pass");
    const VkFramebufferCreateInfo framebufferInfo{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                  .renderPass = renderPass,
                                                  .attachmentCount = countOf(views),
                                                  .pAttachments = views.data(),
                                                  .width = state.size.width,
                                                  .height = state.size.height,
                                                  .layers = 1};
    framebuffer =
        objects.make(vk().CreateFramebuffer, vk().DestroyFramebuffer, framebufferInfo, "create a framebuffer");
}

void RenderTarget::recordBegin(VkCommandBuffer commands) const {
    const VkRenderPassBeginInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     .renderPass = renderPass,
                                     .framebuffer = framebuffer,
                                     .renderArea = {.extent = state.size}};
    vk().CmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
}

void RenderTarget::recordClear(VkCommandBuffer commands, const SetClearValue& values) const {
    std::vector<VkClearAttachment> clears;
    for (const auto& [location, color] : state.colors) {
        VkClearColorValue value{};
        for (size_t channel = 0; values.color && channel < 4; ++channel) {
            if (script.buffers[color.buffer].type.channels[0].isInteger())
                value.uint32[channel] = (*values.color)[channel];
            else
                value.float32[channel] = static_cast<float>((*values.color)[channel]) / 255;
        }
        clears.push_back({VK_IMAGE_ASPECT_COLOR_BIT, location, {.color = value}});
    }
    if (depthStencilAspects)
        clears.push_back(
            {depthStencilAspects, 0, {.depthStencil = {values.depth.value_or(1), values.stencil.value_or(0)}}});
    const VkClearRect whole{.rect = {.extent = state.size}, .layerCount = 1};
    vk().CmdClearAttachments(commands, countOf(clears), clears.data(), 1, &whole);
}

VkPipeline createComputePipeline(Objects& objects, const ShaderStages& stages, VkPipelineLayout layout) {
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages.infos[0], .layout = layout};
    return objects.make(vk().CreateComputePipelines, vk().DestroyPipeline, info, "compile a compute pipeline");
}

VkPipeline createGraphicsPipeline(Objects& objects, const ShaderStages& stages, VkPipelineLayout layout,
                                  const RenderTarget& target, VkPrimitiveTopology topology,
                                  const std::map<uint32_t, VertexInput>& vertexInputs) {
    const GraphicsState& state = target.state;
    const Adapter& adapter = objects.device.adapter;
    std::vector<VkVertexInputBindingDescription> bindings;
    std::vector<VkVertexInputAttributeDescription> attributes;
    for (const auto& [location, input] : vertexInputs) {
        requireFormatFeature(formatSupport(adapter, input.format).bufferFeatures, VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT,
                             input.format, "vertex data");
        attributes.push_back({location, countOf(bindings), input.format, 0});
        bindings.push_back({countOf(bindings), input.stride, input.rate});
    }
    const VkPipelineVertexInputStateCreateInfo vertexInput{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = countOf(bindings),
        .pVertexBindingDescriptions = bindings.data(),
        .vertexAttributeDescriptionCount = countOf(attributes),
        .pVertexAttributeDescriptions = attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = topology};
    const VkPipelineTessellationStateCreateInfo tessellation{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = state.patchControlPoints};
    const VkViewport viewport = state.viewportOrWhole();
    const VkRect2D scissor{.extent = state.size};
    const VkPipelineViewportStateCreateInfo viewports{.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                      .viewportCount = 1,
                                                      .pViewports = &viewport,
                                                      .scissorCount = 1,
                                                      .pScissors = &scissor};
    const VkPipelineMultisampleStateCreateInfo multisample{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = target.samples};
    const std::vector<VkPipelineColorBlendAttachmentState> blends(target.colorCount, state.blend);
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = countOf(blends),
                                                    .pAttachments = blends.data()};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .stageCount = countOf(stages.infos),
                                            .pStages = stages.infos.data(),
                                            .pVertexInputState = &vertexInput,
                                            .pInputAssemblyState = &assembly,
                                            .pTessellationState =
                                                topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST ? &tessellation : nullptr,
                                            .pViewportState = &viewports,
                                            .pRasterizationState = &state.rasterization,
                                            .pMultisampleState = &multisample,
                                            .pDepthStencilState = &state.tests,
                                            .pColorBlendState = &blend,
                                            .layout = layout,
                                            .renderPass = target.renderPass};
    return objects.make(vk().CreateGraphicsPipelines, vk().DestroyPipeline, info, "compile a graphics pipeline");
}

} // namespace muster::device
