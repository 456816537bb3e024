// What carries out a script's commands: a Vulkan driver, or muster's reference device.
#pragma once

#include "device/devices.hpp"
#include "device/run/compiled_stage.hpp"

#include <memory>
#include <string>
#include <vector>

namespace muster::device {

struct RunReport {
    std::vector<double> nanoseconds{}; ///< For each timing asked for.
    /// What the device saw the shaders do wrong, at the script's own lines. A driver sees nothing.
    std::vector<Diagnostic> faults{};
    bool isUndefined = false; ///< A fault leaves the results undefined, even if it is only a warning.
    bool isCutShort = false;  ///< The shader never came to its end, so later commands would prove nothing.
    std::string lack{};       ///< What the device lacked, if that cut it short. The faults until then still count.
};

/// One run of one script. It leaves what the pipelines write in the script's buffers. Each function may throw
/// `Unsupported` or `DeviceError`.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    virtual RunReport run(const Run& command, uint32_t line) = 0;
    virtual void clear(uint32_t pipeline) = 0;
    virtual void set(const SetClearValue& values) = 0;

    /// That of the shaders which don't ask for one themselves.
    virtual uint32_t subgroupSize() const = 0;
    /// False if the device is lost, or still at work until this process ends.
    virtual bool isUsable() const = 0;
};

/// Throws `Unsupported` with all that the device lacks for the script and its shaders. A subgroup size of 0 is the
/// device's own.
std::unique_ptr<Engine> startEngine(Script& script, const Stages& stages, const DeviceOptions& options,
                                    uint32_t subgroupSize = 0);

} // namespace muster::device
