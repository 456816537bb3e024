// What glslang and Slang are told about the sources.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace muster {

struct Define {
    std::string name{};
    std::string value{};
};

/// Gives the text of the file at a path that a front end is trying, or nothing to let it look on disk.
using IncludeCallback = std::function<std::optional<std::string>(const std::string& path)>;

/// Takes what a front end makes besides the module, such as preprocessed text or reflection data.
using SideFileCallback = std::function<void(const std::string& name, std::string bytes)>;

/// Whose defaults glslang runs with: the limits, the search for includes, the target and the reading of HLSL.
enum class GlslDefaults : uint8_t { Muster, Glslc, Glslang };

struct FrontEndOptions {
    std::vector<Define> defines{};
    std::vector<std::string> includeDirectories{};
    IncludeCallback include{};
    /// Flags of glslc and slangc, one word each: {"-fvk-t-shift", "16", "0"}. Each front end takes its own.
    std::vector<std::string> flags{};

    // The rest is for standing in for another compiler, as `muster glslc` does.
    GlslDefaults glslDefaults = GlslDefaults::Muster;
    /// Unless it is empty, Slang gets exactly these words, which name the inputs too.
    std::vector<std::string> slangcArguments{};
    SideFileCallback sideFile{};
};

} // namespace muster
