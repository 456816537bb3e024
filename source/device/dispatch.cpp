#include "device/dispatch.hpp"

#include "device/run/check_bindings.hpp"
#include "device/run/engine.hpp"
#include "support/files.hpp"

#include <cstring>

namespace muster::device {

KernelResult dispatch(const Kernel& kernel, const DeviceOptions& options) {
    Script script{.path = "kernel", .shaders = {{.name = "kernel"}}};
    const auto addBuffer = [&](std::span<const uint32_t> words) {
        if (words.empty()) throw std::invalid_argument("a kernel's buffer is empty");
        const std::string_view bytes = asBytes(words);
        script.buffers.push_back({.type = *formatNamed("R32_UINT"), .bytes = {bytes.begin(), bytes.end()}});
        return static_cast<uint32_t>(script.buffers.size() - 1);
    };
    Pipeline& pipeline = script.pipelines.emplace_back();
    pipeline.shaders = {{.stage = Stage::Compute, .entry = kernel.entry}};
    for (const auto& [id, value] : kernel.specialization) pipeline.shaders[0].specializations.push_back({id, 4, value});
    for (const auto& [binding, words] : kernel.buffers)
        pipeline.bind({.binding = binding, .descriptors = {{addBuffer(words)}}});
    if (!kernel.pushConstants.empty()) pipeline.pushConstants = addBuffer(kernel.pushConstants);
    const Run run{0, Dispatch{kernel.workgroups}, kernel.timings};
    script.groups = {{1, {{0, run}}}};

    const Stages stages{{CompiledStage(kernel.spirv, script.path, pipeline.shaders[0])}};
    checkBindings(script, stages);
    KernelResult result{.buffers = kernel.buffers};
    RunReport report = startEngine(script, stages, options, kernel.subgroupSize)->run(run, 0);
    if (!report.lack.empty()) throw Unsupported(report.lack);
    result.nanoseconds = std::move(report.nanoseconds);
    result.faults = std::move(report.faults);
    const Buffer* buffer = script.buffers.data();
    for (auto& [binding, words] : result.buffers) std::memcpy(words.data(), buffer++->bytes.data(), words.size() * 4);
    return result;
}

} // namespace muster::device
