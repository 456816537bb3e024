#include "device/devices.hpp"
#include "tools/muster/command.hpp"

#include <fmt/format.h>

namespace muster::cli {
namespace {

Status runDevices() {
    device::findDevice({}); // Refuses if there is none.
    size_t index = 0;
    for (const device::DeviceInfo& info : device::listVulkanDevices()) {
        fmt::print("{}: {}{}\n   {}{}, Vulkan {}, driver {}\n", index, info.name, index == 0 ? " (default)" : "",
                   info.type, info.isLavapipe ? " (lavapipe)" : "", info.vulkanVersion, info.driver);
        ++index;
    }
    return Status::Ok;
}

} // namespace

Command devicesCommand() {
    return {.name = "devices",
            .summary = "List the Vulkan devices that 'muster test' can use",
            .examples = "muster devices",
            .run = runDevices};
}

} // namespace muster::cli
