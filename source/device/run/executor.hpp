#pragma once

#include "device/run/descriptors.hpp"
#include "device/run/pipelines.hpp"

#include <memory>

namespace muster::device {

/// The SPIR-V of each pipeline's shaders, in the script's order.
using Modules = std::vector<std::vector<Words>>;

/// Refuses a pipeline that lacks something that its shaders use, which a driver would answer with a crash.
void checkInterfaces(const Script& script, const Modules& modules);

/// Opens a device with all that the script and its shaders need. Throws `Unsupported` with all that it lacks.
Device& openDeviceFor(const Script& script, const Modules& modules, const DeviceOptions& options);

/// Runs a script's pipelines on a device, and leaves what they write in the script's buffers.
class Executor {
public:
    Executor(Device& device, Script& source, const Modules& shaders);

    /// Returns the time on the device in nanoseconds, for each timing asked for.
    std::vector<double> run(const Run& command);
    void clear(uint32_t pipeline);
    void set(const SetClearValue& values);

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
    const Modules& modules;
    Objects objects;
    Resources resources;
    std::vector<Prepared> prepared;
};

} // namespace muster::device
