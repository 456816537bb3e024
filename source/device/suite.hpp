// Runs scripts in worker processes, so that a crash or a hang costs one test.
#pragma once

#include "device/runner.hpp"
#include "support/workers/workers.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace muster::device {

/// The workers are this same program, started as `muster test` with this flag. It must then call `serveScripts`.
constexpr std::string_view workerFlag = "--device-worker";
[[noreturn]] void serveScripts();

struct SuiteOptions {
    RunOptions run{};
    PoolOptions pool{};
    bool compare = false;             ///< Run at every level, and compare the buffers.
    std::string pictureFolder{};      ///< For the pictures of wrong images; empty for none.
    std::optional<Source> inMemory{}; ///< A script that is taken from here rather than from its path.
};

struct TestResult {
    std::string path{};
    Outcome outcome{};
    double seconds = 0;
};

/// As `findDevice`, but without loading Vulkan into this process.
DeviceInfo probeDevice(const DeviceOptions& options, const PoolOptions& pool);

/// `finished` is called in the order of the paths.
void runSuite(std::span<const std::string> paths, const SuiteOptions& options,
              const std::function<void(TestResult)>& finished);

} // namespace muster::device
