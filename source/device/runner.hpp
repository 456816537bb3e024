// Runs AmberScript in this process, with every shader going through muster.
#pragma once

#include "device/devices.hpp"

#include <muster/muster.hpp>

namespace muster::device {

struct RunOptions {
    /// Its target environment is for the shaders that name none.
    Options compile{};
    DeviceOptions device{};
    /// How the paths of the pictures of a wrong image begin. Empty: none are written.
    std::string picturePrefix{};
    bool keepBuffers = false;
    bool compileOnly = false; ///< Stop before the device is opened.
    /// The script runs once for each. Of several, those that the device lacks are passed over. Empty: the device's own.
    std::vector<uint32_t> subgroupSizes{};
    bool joinsStages = false; ///< Compile each graphics pipeline as --pipeline does.
};

struct Outcome {
    enum class Kind : uint8_t {
        Passed,
        Skipped,       ///< The device lacks something.
        Failed,        ///< An expectation or a runtime condition doesn't hold, or the reference device saw a fault.
        DeviceFailed,  ///< An error from the driver or the validation layers, a crash or a hang.
        Findings,      ///< The barrier check found something, so nothing ran.
        BadScript,     ///< A mistake in the script or in one of its shaders.
        InternalError, ///< muster's own fault.
    };
    struct Contents {
        std::string name{};
        std::vector<uint8_t> bytes{};
    };
    struct Timing {
        uint32_t line = 0;
        double nanoseconds = 0;
    };

    Kind kind = Kind::Passed;
    std::vector<Diagnostic> diagnostics{};
    /// As the script left them, if `keepBuffers` is set and it ran to its end: all of them for each subgroup size.
    std::vector<Contents> buffers{};
    std::vector<Timing> timings{};         ///< Of the commands with TIMED_EXECUTION.
    bool usesMusterApi = false;            ///< A shader asks for its stage or the like, and can't work untouched.
    bool deviceUnusable = false;           ///< It is lost, or still at work until this process ends.
    bool isUndefined = false;              ///< The reference device saw a shader do something undefined.
    std::vector<uint32_t> subgroupSizes{}; ///< Those at which it ran.
    std::vector<uint32_t> failingSizes{};  ///< Among several.

    bool passed() const { return kind == Kind::Passed; }
    /// The diagnostics' lines and messages.
    std::string text() const;
};

/// Files that the script names are found beside `path`.
Outcome runScript(const std::string& path, std::string_view text, const RunOptions& options = {});
Outcome runScriptFile(const std::string& path, const RunOptions& options = {});

} // namespace muster::device
