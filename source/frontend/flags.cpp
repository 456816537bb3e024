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

/// How the command hands over the rest of other tools' flags. Users don't type these, and they may change.
/// glsl/settings.cpp has the meanings of glslang's.
constexpr FlagSpec innerFlagTable[] = {
    {"--absolute-path", "", Tool::Glslang},
    {"--bindings-per-resource-type", "", Tool::Glslang},
    {"--cascading-errors", "", Tool::Glslang},
    {"--command-line", "TEXT FOLDER", Tool::Glslang},
    {"--default-stage", "STAGE", Tool::Glslang},
    {"--default-version", "N", Tool::Glslang},
    {"--discard-is-terminate", "", Tool::Glslang},
    {"--dump-builtin-symbols", "", Tool::Glslang},
    {"--enhanced-messages", "", Tool::Glslang},
    {"--export-functions", "", Tool::Glslang},
    {"--flatten-uniform-arrays", "", Tool::Glslang},
    {"--hlsl-16bit-types", "", Tool::Glslang},
    {"--hlsl-by-glslang", "", Tool::Muster},
    {"--hlsl-dx-position-w", "", Tool::Glslang},
    {"--hlsl-dx9-compatible", "", Tool::Glslang},
    {"--hlsl-functionality1", "", Tool::Glslang},
    {"--hlsl-iomap", "", Tool::Glslang},
    {"--hlsl-offsets", "", Tool::Glslang},
    {"--keep-main", "", Tool::Glslang},
    {"--keep-uncalled", "", Tool::Glslang},
    {"--limits", "TEXT", Tool::Glslang},
    {"--lto", "", Tool::Glslang},
    {"--no-default-limits", "", Tool::Glslang},
    {"--no-storage-format", "", Tool::Glslang},
    {"--plain-glsl", "", Tool::Glslang},
    {"--process", "TEXT", Tool::Glslang},
    {"--program-file", "STAGE PATH", Tool::Glslang},
    {"--reflection", "OPTIONS", Tool::Glslang},
    {"--relax-set-binding-limits", "", Tool::Glslang},
    {"--relaxed-errors", "", Tool::Glslang},
    {"--relaxed-vulkan-rules", "", Tool::Glslang},
    {"--resource-set-binding", "STAGE WORD", Tool::Glslang},
    {"--set-atomic-counter-block", "NAME SET", Tool::Glslang},
    {"--set-block-storage", "NAME STORAGE", Tool::Glslang},
    {"--set-default-uniform-block", "NAME SET BINDING", Tool::Glslang},
    {"--shift-binding", "KIND STAGE N SET", Tool::Glslang},
    {"--stop-after", "STEP", Tool::Glslang},
    {"--syntax-tree", "", Tool::Glslang},
    {"--uniform-base", "N", Tool::Glslang},
    {"--uniform-location", "NAME N", Tool::Glslang},
    {"--validate-io", "", Tool::Glslang},
    {"--written-for", "TOOL", Tool::Glslang},
    {"-g1", "", Tool::Slang},
    {"-g3", "", Tool::Slang},
};

const FlagSpec* findFlag(std::span<const FlagSpec> table, std::string_view word) {
    for (const FlagSpec& flag : table)
        if (isUseOf(flag.name, word)) return &flag;
    return nullptr;
}

size_t lengthOfUse(const FlagSpec& flag, std::span<const std::string> words) {
    size_t length = 1 + (flag.values.empty() ? 0 : split(flag.values, ' ').size());
    if (flag.values.starts_with("[stage]") && (words.size() < 2 || stageOfName(words[1]) == Stage::Unknown)) --length;
    if (length > words.size())
        throw Refusal(RuleId::Usage, fmt::format("{} lacks a value", flag.name),
                      fmt::format("write {} {}", flag.name, flag.values));
    return length;
}

} // namespace

std::span<const FlagSpec> knownFlags() { return flagTable; }

bool isUseOf(std::string_view name, std::string_view word) {
    if (name.ends_with('*')) return word.starts_with(name.substr(0, name.size() - 1));
    return name.ends_with('=') ? word.starts_with(name) : word == name;
}

size_t flagLength(std::span<const std::string> words) {
    const FlagSpec* flag = findFlag(flagTable, words[0]);
    return flag ? lengthOfUse(*flag, words) : 0;
}

std::vector<std::span<const std::string>> flagsFor(Tool tool, std::span<const std::string> words) {
    std::vector<std::span<const std::string>> flags;
    while (!words.empty()) {
        const FlagSpec* flag = findFlag(flagTable, words[0]);
        if (!flag) flag = findFlag(innerFlagTable, words[0]);
        if (!flag)
            throw Refusal(RuleId::Usage, fmt::format("no front end has the flag '{}'", words[0]),
                          "see the list in 'muster compile --help'");
        const size_t length = lengthOfUse(*flag, words);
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
