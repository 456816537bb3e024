// The reference device: scripts run on muster's own executor, which needs no driver and reports what a GPU hides.
#pragma once

#include "device/run/engine.hpp"

#include <memory>

namespace muster::device {

DeviceInfo referenceDeviceInfo();

/// Throws `Unsupported` for a script that draws, or that asks for an extension which Vulkan doesn't have.
std::unique_ptr<Engine> startReferenceEngine(Script& script, const Stages& stages, const DeviceOptions& options,
                                             uint32_t subgroupSize);

} // namespace muster::device
