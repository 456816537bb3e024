#pragma once

#include "device/run/engine.hpp"
#include "device/vulkan/descriptors.hpp"
#include "device/vulkan/pipelines.hpp"

#include <functional>
#include <map>
#include <optional>

namespace muster::device {

class VulkanEngine final : public Engine {
public:
    VulkanEngine(Device& device, Script& source, const Stages& shaders, uint32_t chosenSubgroupSize);

    RunReport run(const Run& command, uint32_t line) override;
    void clear(uint32_t pipeline) override;
    void set(const SetClearValue& values) override;
    uint32_t subgroupSize() const override;
    bool isUsable() const override { return objects.device.isUsable(); }

private:
    struct Prepared {
        std::vector<BufferUse> uses;
        std::optional<Descriptors> descriptors;
        std::optional<ShaderStages> stages;
        std::optional<RenderTarget> target;
        VkPipeline compute = VK_NULL_HANDLE;
        std::map<std::pair<VkPrimitiveTopology, bool>, VkPipeline>
            graphics; ///< By topology, and whether for rectangles.
        SetClearValue clearValues;
    };
    using Recorder = std::function<void(VkCommandBuffer)>;

    Prepared& prepare(uint32_t pipeline);
    Recorder recorderFor(uint32_t pipeline, const Dispatch& dispatch, Objects& scratch);
    Recorder recorderFor(uint32_t pipeline, const DrawRectangle& rectangle, Objects& scratch);
    Recorder recorderFor(uint32_t pipeline, const DrawArray& draw, Objects& scratch);
    Recorder drawing(uint32_t pipeline, VkPrimitiveTopology topology, bool ofRectangle, Recorder draw);
    std::vector<double> submit(std::span<const BufferUse> uses, const Recorder& work, uint32_t timings);

    Script& script;
    const Stages& stages;
    uint32_t chosenSize;
    Objects objects;
    Resources resources;
    std::vector<Prepared> prepared;
};

} // namespace muster::device
