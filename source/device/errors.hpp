#pragma once

#include <stdexcept>

namespace muster::device {

/// The device lacks a feature, extension, format or limit, which the message names.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A Vulkan call failed, the device was lost, or the validation layers reported an error.
struct DeviceError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace muster::device
