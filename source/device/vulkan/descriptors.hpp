#pragma once

#include "device/vulkan/resources.hpp"

namespace muster::device {

/// A pipeline's layout, descriptor sets and push constants.
class Descriptors {
public:
    Descriptors(Objects& objects, Resources& resources, const Script& source, const Pipeline& owner);

    void recordBinding(VkCommandBuffer commands) const;

    VkPipelineLayout layout = VK_NULL_HANDLE;

private:
    void write(Objects& objects, Resources& resources, const Binding& binding);
    uint32_t pushConstantSize() const;

    const Script& script;
    const Pipeline& pipeline;
    std::vector<VkDescriptorSet> sets;
    std::vector<uint32_t> dynamicOffsets;
};

} // namespace muster::device
