#include "device/devices.hpp"
#include "diagnostics/refusal.hpp"
#include "tools/muster/command.hpp"
#include "tools/muster/console.hpp"

#include <fmt/format.h>

namespace muster::cli {
namespace {

void printVulkanDevices() {
    device::findDevice({}); // Refuses if there is none.
    size_t index = 0;
    for (const device::DeviceInfo& info : device::listVulkanDevices()) {
        fmt::print("{}: {}{}\n   {}{}, Vulkan {}, driver {}\n", index, info.name, index == 0 ? " (default)" : "",
                   info.type, info.isLavapipe ? " (lavapipe)" : "", info.vulkanVersion, info.driver);
        ++index;
    }
}

Status runDevices() {
    try {
        printVulkanDevices();
    } catch (Refusal& refusal) {
        refusal.diagnostic.severity = Severity::Warning;
        Console().print(Result{.diagnostics = {refusal.diagnostic}});
    }
    fmt::print("reference: muster's own executor\n   CPU, compute scripts only, no Vulkan needed\n");
    return Status::Ok;
}

} // namespace

Command devicesCommand() {
    return {.name = "devices",
            .summary = "List the devices that 'muster test' can use",
            .examples = "muster devices",
            .run = runDevices};
}

} // namespace muster::cli
