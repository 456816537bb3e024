#pragma once

#include <cstdint>
#include <stdexcept>

namespace muster::device {

/// The device lacks a feature, extension, format or limit, which the message names.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Throws `Unsupported` if the value is past the device's limit of this name.
void requireWithinLimit(uint64_t value, uint64_t limit, const char* name);

/// A Vulkan call failed, the device was lost, or the validation layers reported an error.
struct DeviceError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace muster::device
