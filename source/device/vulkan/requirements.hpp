#pragma once

#include "device/run/compiled_stage.hpp"
#include "device/vulkan/device.hpp"

namespace muster::device {

/// Opens a device with all that the script and its shaders need. Throws `Unsupported` with all that it lacks.
Device& openDeviceFor(const Script& script, const Stages& stages, const DeviceOptions& options, uint32_t subgroupSize);

} // namespace muster::device
