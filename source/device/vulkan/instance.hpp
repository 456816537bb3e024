#pragma once

#include "device/vulkan/device.hpp"

#include <memory>
#include <mutex>

namespace muster::device {

/// A Vulkan instance and the devices that are open in it. It lasts until the process ends, since drivers are often
/// unloaded before static objects are destroyed.
class Instance {
public:
    static Instance& get(bool validation, const std::set<std::string>& extensions = {});

    const std::vector<Adapter>& adapters() const { return all; }
    const Adapter& select(const std::string& selector) const;

    /// Reuses a device that was opened with the same extras, so that a result never depends on what ran before.
    Device& open(const Adapter& adapter, const Extras& extras);

    /// Throws a `DeviceError` with what the validation layers have reported since the last call, if anything.
    void requireNoErrors();

private:
    Instance(bool validation, std::set<std::string> extensions);

    std::vector<Adapter> all;
    std::vector<std::unique_ptr<Device>> devices; ///< The most recently used is last.
    std::mutex errorsMutex;
    std::string errors;
};

} // namespace muster::device
