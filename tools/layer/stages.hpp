// Reads shaders out of Vulkan's structures, and puts optimized ones back in.
#pragma once

#include "tools/layer/objects.hpp"

#include <cstdint>
#include <list>
#include <span>
#include <string>
#include <vector>

namespace muster::layer {

using StageInfo = VkPipelineShaderStageCreateInfo;

/// Hands the code to muster.
Device::Module storeCode(Client& client, const void* code, size_t size);

/// The stages that the driver will read. It ignores the pointer to them in some kinds of pipeline library.
std::span<const StageInfo> stagesOf(const VkComputePipelineCreateInfo& info);
std::span<const StageInfo> stagesOf(const VkGraphicsPipelineCreateInfo& info);
std::span<const StageInfo> stagesOf(const VkRayTracingPipelineCreateInfoKHR& info);

live::Shader describeShader(Device& device, Client& client, const StageInfo& stage);
live::Shader describeShader(Device& device, Client& client, const VkShaderCreateInfoEXT& info);

/// False if the stage's pNext chain would have to be copied, and holds a structure whose size the layer doesn't know.
bool canReplaceCode(const StageInfo& stage);

/// Changes copies of the application's structures, and owns what those then point at.
class Replacements {
public:
    explicit Replacements(Device& owner) : device(owner) {}
    ~Replacements();
    Replacements(const Replacements&) = delete;
    Replacements& operator=(const Replacements&) = delete;

    /// Points `info` at stages that may be changed, and returns those.
    std::span<StageInfo> ownStages(VkComputePipelineCreateInfo& info) { return {&info.stage, 1}; }
    template <class Info>
    std::span<StageInfo> ownStages(Info& info) {
        std::vector<StageInfo>& copy = stages.emplace_back(info.pStages, info.pStages + info.stageCount);
        info.pStages = copy.data();
        return copy;
    }

    void replaceCode(StageInfo& stage, const std::string& code);
    void replaceCode(VkShaderCreateInfoEXT& info, const std::string& code);

private:
    /// A copy that is aligned for any of Vulkan's structures.
    void* keep(const void* bytes, size_t size);

    Device& device;
    std::list<std::vector<StageInfo>> stages;
    std::list<std::vector<uint64_t>> blocks;
    std::list<VkShaderModule> modules;
};

} // namespace muster::layer
