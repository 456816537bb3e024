// Runs one compute kernel, for tests and benchmarks that have SPIR-V rather than a script.
#pragma once

#include "device/devices.hpp"
#include "device/errors.hpp"

#include <muster/diagnostic.hpp>

#include <array>
#include <cstdint>
#include <map>

namespace muster::device {

struct Kernel {
    std::vector<uint32_t> spirv{};
    std::map<uint32_t, std::vector<uint32_t>> buffers{}; ///< Storage buffers of set 0, by binding; none may be empty.
    std::array<uint32_t, 3> workgroups{1, 1, 1};
    std::vector<uint32_t> pushConstants{};
    std::map<uint32_t, uint32_t> specialization{}; ///< 32-bit values by constant id.
    std::string entry = "main";
    uint32_t timings = 0;      ///< Unless 0, it runs this often, each time from the same contents, and is timed.
    uint32_t subgroupSize = 0; ///< 0 for the device's own.
};

struct KernelResult {
    std::map<uint32_t, std::vector<uint32_t>> buffers{};
    std::vector<double> nanoseconds{}; ///< By the device's own clock.
    std::vector<Diagnostic> faults{};  ///< What the reference device saw the kernel do wrong.
};

/// Throws `Unsupported`, `DeviceError`, or a `Refusal` if the kernel uses something that it wasn't given.
KernelResult dispatch(const Kernel& kernel, const DeviceOptions& options = {.selector = "lavapipe"});

} // namespace muster::device
