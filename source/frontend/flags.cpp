#include "frontend/flags.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <map>

namespace muster::frontend {
namespace {

constexpr FlagSpec flagTable[] = {
    {"--target-spv=", "", Tool::Muster},
    {"-w", "", Tool::Muster},
    {"-Werror", "", Tool::Muster},

    {"-std=", "", Tool::Glslang},
    {"--glsl-version", "VERSION", Tool::Glslang},
    {"--preamble-text", "TEXT", Tool::Glslang},
    {"-P*", "", Tool::Glslang},
    {"-fauto-bind-uniforms", "", Tool::Glslang},
    {"-fauto-map-locations", "", Tool::Glslang},
    {"-fauto-combined-image-sampler", "", Tool::Glslang},
    {"-finvert-y", "", Tool::Glslang},
    {"-fnan-clamp", "", Tool::Glslang},
    {"-fcbuffer-binding-base", "[stage] N", Tool::Glslang},
    {"-fimage-binding-base", "[stage] N", Tool::Glslang},
    {"-fsampler-binding-base", "[stage] N", Tool::Glslang},
    {"-fssbo-binding-base", "[stage] N", Tool::Glslang},
    {"-ftexture-binding-base", "[stage] N", Tool::Glslang},
    {"-fuav-binding-base", "[stage] N", Tool::Glslang},
    {"-fubo-binding-base", "[stage] N", Tool::Glslang},
    {"--source-entrypoint", "NAME", Tool::Glslang},
    {"-gVS", "", Tool::Glslang},
    {"-gV", "", Tool::Glslang},

    {"-profile", "PROFILE", Tool::Slang},
    {"-capability", "CAPABILITY", Tool::Slang},
    {"-entry", "NAME", Tool::Slang},
    {"-stage", "STAGE", Tool::Slang},
    {"-specialize", "TYPE", Tool::Slang},
    {"-conformance", "TYPE:INTERFACE", Tool::Slang},
    {"-std", "VERSION", Tool::Slang},
    {"-module-name", "NAME", Tool::Slang},
    {"-matrix-layout-column-major", "", Tool::Slang},
    {"-matrix-layout-row-major", "", Tool::Slang},
    {"-fvk-b-shift", "N SPACE", Tool::Slang},
    {"-fvk-s-shift", "N SPACE", Tool::Slang},
    {"-fvk-t-shift", "N SPACE", Tool::Slang},
    {"-fvk-u-shift", "N SPACE", Tool::Slang},
    {"-fvk-bind-globals", "N SET", Tool::Slang},
    {"-fvk-invert-y", "", Tool::Slang},
    {"-fvk-use-c-layout", "", Tool::Slang},
    {"-fvk-use-dx-layout", "", Tool::Slang},
    {"-fvk-use-gl-layout", "", Tool::Slang},
    {"-fvk-use-scalar-layout", "", Tool::Slang},
    {"-force-glsl-scalar-layout", "", Tool::Slang},
    {"-fvk-use-dx-position-w", "", Tool::Slang},
    {"-fvk-use-entrypoint-name", "", Tool::Slang},
    {"-fspv-reflect", "", Tool::Slang},
    {"-bindless-space-index", "N", Tool::Slang},
    {"-spirv-resource-heap-stride", "N", Tool::Slang},
    {"-spirv-sampler-heap-stride", "N", Tool::Slang},
    {"-parameter-blocks-use-register-spaces", "", Tool::Slang},
    {"-default-image-format-unknown", "", Tool::Slang},
    {"-fp-mode", "MODE", Tool::Slang},
    {"-floating-point-mode", "MODE", Tool::Slang},
    {"-denorm-mode-fp16", "MODE", Tool::Slang},
    {"-denorm-mode-fp32", "MODE", Tool::Slang},
    {"-denorm-mode-fp64", "MODE", Tool::Slang},
    {"-allow-glsl", "", Tool::Slang},
    {"-disable-dynamic-dispatch", "", Tool::Slang},
    {"-disable-short-circuit", "", Tool::Slang},
    {"-enable-effect-annotations", "", Tool::Slang},
    {"-experimental-feature", "", Tool::Slang},
    {"-ignore-capabilities", "", Tool::Slang},
    {"-line-directive-mode", "MODE", Tool::Slang},
    {"-minimum-slang-optimization", "", Tool::Slang},
    {"-restrictive-capability-check", "", Tool::Slang},
    {"-msvc-style-bitfield-packing", "", Tool::Slang},
    {"-obfuscate", "", Tool::Slang},
    {"-preserve-params", "", Tool::Slang},
    {"-unscoped-enum", "", Tool::Slang},
    {"-zero-initialize", "", Tool::Slang},
    {"-warnings-as-errors", "IDS", Tool::Slang},
    {"-warnings-disable", "IDS", Tool::Slang},
    {"-Wno-*", "", Tool::Slang},
    {"-Wall", "", Tool::Slang},
    {"-Wextra", "", Tool::Slang},
    {"-Wpedantic", "", Tool::Slang},
};

const FlagSpec* findFlag(std::string_view word) {
    for (const FlagSpec& flag : flagTable)
        if (isUseOf(flag.name, word)) return &flag;
    return nullptr;
}

} // namespace

std::span<const FlagSpec> knownFlags() { return flagTable; }

bool isUseOf(std::string_view name, std::string_view word) {
    if (name.ends_with('*')) return word.starts_with(name.substr(0, name.size() - 1));
    return name.ends_with('=') ? word.starts_with(name) : word == name;
}

size_t flagLength(std::span<const std::string> words) {
    const FlagSpec* flag = findFlag(words[0]);
    if (!flag) return 0;
    size_t length = 1 + (flag->values.empty() ? 0 : split(flag->values, ' ').size());
    if (flag->values.starts_with("[stage]") && (words.size() < 2 || stageOfName(words[1]) == Stage::Unknown)) --length;
    if (length > words.size())
        throw Refusal("usage", fmt::format("{} lacks a value", flag->name),
                      fmt::format("write {} {}", flag->name, flag->values));
    return length;
}

std::vector<std::span<const std::string>> flagsFor(Tool tool, std::span<const std::string> words) {
    std::vector<std::span<const std::string>> flags;
    while (!words.empty()) {
        const FlagSpec* flag = findFlag(words[0]);
        if (!flag)
            throw Refusal("usage", fmt::format("no front end has the flag '{}'", words[0]),
                          "see the list in 'muster compile --help'");
        const size_t length = flagLength(words);
        if (flag->tool == tool) flags.push_back(words.first(length));
        words = words.subspan(length);
    }
    return flags;
}

std::vector<Define> lastDefines(const Options& options) {
    std::map<std::string, Define> byName;
    for (const Define& define : options.frontEnd.defines) byName[define.name.substr(0, define.name.find('('))] = define;
    std::vector<Define> defines;
    defines.reserve(byName.size());
    for (auto& [name, define] : byName) defines.push_back(std::move(define));
    return defines;
}

} // namespace muster::frontend
