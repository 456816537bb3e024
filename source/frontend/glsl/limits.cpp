#include "frontend/glsl/limits.hpp"

#include "diagnostics/refusal.hpp"

#include <fmt/format.h>
#include <glslang/Public/ResourceLimits.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>
#include <vector>

namespace muster::frontend {
namespace {

/// Where `glslc --show-limits` differs from `glslang -c`.
constexpr std::string_view limitsOfGlslc =
    "MaxLights 8 MaxTextureUnits 2 MaxTextureCoords 8 MaxVertexAttribs 16 MaxVaryingFloats 60 "
    "MaxVertexTextureImageUnits 16 MaxTextureImageUnits 16 MaxFragmentUniformComponents 1024 MaxDrawBuffers 8 "
    "MaxVertexUniformVectors 256 MaxVaryingVectors 15 MaxFragmentUniformVectors 256 MaxComputeUniformComponents 512 "
    "MaxGeometryUniformComponents 512 MaxGeometryVaryingComponents 60 MaxFragmentAtomicCounterBuffers 0 "
    "MaxAtomicCounterBufferSize 32";

struct LimitSetting {
    std::string name;
    std::string value;
};

std::vector<LimitSetting> splitLimits(std::string_view text) {
    std::vector<LimitSetting> settings;
    std::istringstream words{std::string(text)};
    for (std::string name; words >> name;) words >> settings.emplace_back(LimitSetting{name, ""}).value;
    return settings;
}

} // namespace

TBuiltInResource defaultLimits(GlslDefaults tool) {
    TBuiltInResource limits = *GetDefaultResources();
    if (tool == GlslDefaults::Glslc) DecodeResourceLimits(&limits, std::string(limitsOfGlslc).data());
    return limits;
}

void setLimits(TBuiltInResource& limits, std::string_view settings) {
    // glslang's reader would print its complaints and go on.
    const std::vector<LimitSetting> known = splitLimits(GetDefaultTBuiltInResourceString());
    for (const auto& [name, value] : splitLimits(settings)) {
        if (std::ranges::find(known, name, &LimitSetting::name) == known.end())
            throw Refusal(RuleId::Usage, fmt::format("there is no resource limit '{}'", name),
                          "'muster glslc --show-limits' and 'muster glslang -c' list the limits");
        int number = 0;
        const auto parsed = std::from_chars(value.data(), value.data() + value.size(), number);
        if (parsed.ec != std::errc{} || parsed.ptr != value.data() + value.size())
            throw Refusal(RuleId::Usage, fmt::format("the resource limit {} cannot be '{}'", name, value),
                          "put a whole number after each name");
    }
    DecodeResourceLimits(&limits, std::string(settings).data());
}

std::string listDefaultLimits(GlslDefaults tool) {
    if (tool != GlslDefaults::Glslc) return GetDefaultTBuiltInResourceString();
    const std::vector<LimitSetting> own = splitLimits(limitsOfGlslc);
    std::string list;
    for (const auto& [name, value] : splitLimits(GetDefaultTBuiltInResourceString())) {
        if (std::islower(static_cast<unsigned char>(name[0])) != 0) continue; // A switch, such as whileLoops.
        const auto differing = std::ranges::find(own, name, &LimitSetting::name);
        list += fmt::format("{} {}\n", name, differing == own.end() ? value : differing->value);
    }
    return list;
}

} // namespace muster::frontend
