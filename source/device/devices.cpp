// The choice between the two kinds of device.
#include "device/devices.hpp"

#include "device/reference/engine.hpp"
#include "device/run/engine.hpp"
#include "device/vulkan/engine.hpp"
#include "device/vulkan/instance.hpp"
#include "device/vulkan/requirements.hpp"

#include <algorithm>
#include <iterator>

namespace muster::device {

std::vector<DeviceInfo> listVulkanDevices() {
    std::vector<DeviceInfo> infos;
    std::ranges::transform(Instance::get(false).adapters(), std::back_inserter(infos), &Adapter::info);
    return infos;
}

DeviceInfo findDevice(const DeviceOptions& options) {
    if (options.isReference()) return referenceDeviceInfo();
    return Instance::get(options.validation).select(options.selector).info;
}

std::unique_ptr<Engine> startEngine(Script& script, const Stages& stages, const DeviceOptions& options,
                                    uint32_t subgroupSize) {
    if (options.isReference()) return startReferenceEngine(script, stages, options, subgroupSize);
    return std::make_unique<VulkanEngine>(openDeviceFor(script, stages, options, subgroupSize), script, stages,
                                          subgroupSize);
}

} // namespace muster::device
