// muster.toml, as data. docs/build-integration.md describes the format.
#pragma once

#include <muster/muster.hpp>

#include <string_view>

namespace muster::project {

struct Axis {
    std::string name;
    std::vector<std::string> values;
};

struct SourcePattern {
    std::string pattern; ///< With a leading '!', it takes files away again.
    Location location;
};

/// One [[shader]] or [[pipeline]] table, with the settings at the manifest's top folded in.
struct ShaderGroup {
    Location location;
    std::vector<SourcePattern> sources;
    std::vector<std::string> arguments; ///< As `muster compile` takes them.
    std::vector<Axis> axes;
    std::vector<std::vector<Axis>> exclusions; ///< Each drops the permutations that match all of its axes.
    std::string output;                        ///< A template; empty for the default.
    bool isPipeline = false;
    std::string folder; ///< A pipeline's name, which its outputs go below.
};

struct Manifest {
    std::string outputFolder = "spv";
    std::string cacheFolder = ".muster-cache";
    uint64_t cacheMebibytes = 1024;
    std::vector<ShaderGroup> groups;
};

/// Touches no file. Throws `Refusal` ("manifest") with the line of the first mistake.
Manifest parseManifest(std::string_view text, const std::string& path);

} // namespace muster::project
