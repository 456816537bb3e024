#include "device/vulkan/descriptors.hpp"

#include "device/errors.hpp"

#include <fmt/format.h>

namespace muster::device {
namespace {

VkShaderStageFlags stagesOf(const Pipeline& pipeline) {
    VkShaderStageFlags stages = 0;
    for (const AttachedShader& attached : pipeline.shaders) stages |= static_cast<uint32_t>(attached.stage);
    return stages;
}

VkDescriptorBufferInfo describeBlock(const VkPhysicalDeviceLimits& limits, const Role& role,
                                     const Descriptor& descriptor, VkBuffer buffer, VkDeviceSize range) {
    requireWithinLimit(range, role.isWritten ? limits.maxStorageBufferRange : limits.maxUniformBufferRange,
                       role.isWritten ? "maxStorageBufferRange" : "maxUniformBufferRange");
    const VkDeviceSize alignment =
        role.isWritten ? limits.minStorageBufferOffsetAlignment : limits.minUniformBufferOffsetAlignment;
    if (descriptor.offset % alignment != 0 || descriptor.dynamicOffset % alignment != 0)
        throw Unsupported(fmt::format("buffer offsets that are no multiple of {}", alignment));
    return {buffer, descriptor.offset, range};
}

void requireFilter(const Adapter& adapter, const Sampler& sampler, const Buffer& image) {
    const bool isLinear = sampler.info.magFilter == VK_FILTER_LINEAR || sampler.info.minFilter == VK_FILTER_LINEAR;
    if (isLinear && !sampler.info.compareEnable)
        requireFormatFeature(formatSupport(adapter, image.type.format).optimalTilingFeatures,
                             VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT, image.type.format, "linear filtering");
}

} // namespace

Descriptors::Descriptors(Objects& objects, Resources& resources, const Script& source, const Pipeline& owner)
    : script(source), pipeline(owner), sets(owner.bindings.empty() ? 0 : owner.bindings.back().set + 1) {
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> slots(sets.size());
    std::vector<VkDescriptorPoolSize> poolSizes;
    for (const Binding& binding : pipeline.bindings) {
        slots[binding.set].push_back({binding.binding, binding.type, countOf(binding.descriptors), stagesOf(pipeline)});
        poolSizes.push_back({binding.type, countOf(binding.descriptors)});
    }
    std::vector<VkDescriptorSetLayout> setLayouts;
    for (const auto& inSet : slots) {
        const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                   .bindingCount = countOf(inSet),
                                                   .pBindings = inSet.data()};
        setLayouts.push_back(objects.make(vk().CreateDescriptorSetLayout, vk().DestroyDescriptorSetLayout, info,
                                          "create a descriptor set layout"));
    }
    const VkPushConstantRange pushRange{stagesOf(pipeline), 0, pushConstantSize()};
    const VkPipelineLayoutCreateInfo layoutInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                .setLayoutCount = countOf(setLayouts),
                                                .pSetLayouts = setLayouts.data(),
                                                .pushConstantRangeCount = pushRange.size != 0,
                                                .pPushConstantRanges = &pushRange};
    layout =
        objects.make(vk().CreatePipelineLayout, vk().DestroyPipelineLayout, layoutInfo, "create a pipeline layout");
    if (sets.empty()) return;

    const VkDescriptorPoolCreateInfo poolInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = countOf(sets),
                                              .poolSizeCount = countOf(poolSizes),
                                              .pPoolSizes = poolSizes.data()};
    const VkDescriptorSetAllocateInfo setsInfo{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool =
            objects.make(vk().CreateDescriptorPool, vk().DestroyDescriptorPool, poolInfo, "create a descriptor pool"),
        .descriptorSetCount = countOf(sets),
        .pSetLayouts = setLayouts.data()};
    require(vk().AllocateDescriptorSets(objects.device.handle, &setsInfo, sets.data()), "allocate descriptor sets");
    for (const Binding& binding : pipeline.bindings) write(objects, resources, binding);
}

void Descriptors::write(Objects& objects, Resources& resources, const Binding& binding) {
    const auto sampler = [&](uint32_t index) {
        return objects.make(vk().CreateSampler, vk().DestroySampler, script.samplers[index].info, "create a sampler");
    };
    const Role role = roleOf(binding.type);
    std::vector<VkDescriptorImageInfo> images;
    std::vector<VkDescriptorBufferInfo> blocks;
    std::vector<VkBufferView> texelViews;
    for (const Descriptor& descriptor : binding.descriptors) {
        const uint32_t index = descriptor.resource;
        if (role.isBlock) {
            blocks.push_back(describeBlock(objects.device.adapter.properties.limits, role, descriptor,
                                           resources.buffer(index), descriptor.bytesIn(script.buffers[index])));
        } else if (role.isTexelBuffer) {
            texelViews.push_back(resources.texelView(index));
        } else if (role.isImage) {
            const bool combined = binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
            if (combined)
                requireFilter(objects.device.adapter, script.samplers[binding.sampler], script.buffers[index]);
            images.push_back({combined ? sampler(binding.sampler) : VK_NULL_HANDLE,
                              resources.shaderView(index, binding.mipLevel), VK_IMAGE_LAYOUT_GENERAL});
        } else {
            images.push_back({.sampler = sampler(index)});
        }
        if (role.isDynamic) dynamicOffsets.push_back(descriptor.dynamicOffset);
    }
    const VkWriteDescriptorSet update{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = sets[binding.set],
                                      .dstBinding = binding.binding,
                                      .descriptorCount = countOf(binding.descriptors),
                                      .descriptorType = binding.type,
                                      .pImageInfo = images.data(),
                                      .pBufferInfo = blocks.data(),
                                      .pTexelBufferView = texelViews.data()};
    vk().UpdateDescriptorSets(objects.device.handle, 1, &update, 0, nullptr);
}

uint32_t Descriptors::pushConstantSize() const {
    return pipeline.pushConstants ? roundUp(countOf(script.buffers[*pipeline.pushConstants].bytes), 4) : 0;
}

void Descriptors::recordBinding(VkCommandBuffer commands) const {
    const auto point = pipeline.graphics ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    if (!sets.empty())
        vk().CmdBindDescriptorSets(commands, point, layout, 0, countOf(sets), sets.data(), countOf(dynamicOffsets),
                                   dynamicOffsets.data());
    if (!pipeline.pushConstants) return;
    std::vector<uint8_t> bytes = script.buffers[*pipeline.pushConstants].bytes;
    bytes.resize(pushConstantSize());
    vk().CmdPushConstants(commands, layout, stagesOf(pipeline), 0, countOf(bytes), bytes.data());
}

} // namespace muster::device
