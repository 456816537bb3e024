#include "tools/muster/spellings.hpp"

#include "frontend/flags.hpp"
#include "frontend/frontend.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace muster::cli {
namespace {

struct Spelling {
    std::string_view theirs; ///< If it ends in '=', what follows is kept.
    std::string_view ours;   ///< Empty for a flag that asks for what muster always does.
};

constexpr Spelling spellings[] = {
    // glslc
    {"-O", "-O2"},
    {"-M", "--dependencies-only"},
    {"-MM", "--dependencies-only"},
    {"-MD", "--write-depfiles"},
    {"-MF", "--depfile"},
    {"-MT", "--depfile-target"},
    {"-S", "--emit=asm"},
    {"-mfmt=", "--emit="},
    {"-fshader-stage=", "--stage="},
    {"-fentry-point=", "--entry="},
    {"-fpreserve-bindings", "--preserve-bindings"},
    // glslang
    {"-V", ""},
    {"-V100", ""},
    {"-l", ""},
    {"-s", ""},
    {"-t", ""},
    {"--quiet", ""},
    {"--stdin", "-"},
    {"--suppress-warnings", "-w"},
    {"--P", "--preamble-text"},
    {"--spirv-val", ""},
    {"--enhanced-msgs", ""},
    {"--error-column", ""},
    {"-Od", "-O0"},
    {"-e", "--entry"},
    {"--entry-point", "--entry"},
    {"--sep", "--source-entrypoint"},
    {"--define-macro", "-D"},
    {"--no-link", "--library"},
    {"--vn", "--variable-name"},
    {"--amb", "-fauto-bind-uniforms"},
    {"--auto-map-bindings", "-fauto-bind-uniforms"},
    {"--aml", "-fauto-map-locations"},
    {"--auto-map-locations", "-fauto-map-locations"},
    {"--iy", "-finvert-y"},
    {"--invert-y", "-finvert-y"},
    {"--nan-clamp", "-fnan-clamp"},
    {"--shift-cbuffer-binding", "-fcbuffer-binding-base"},
    {"--shift-image-binding", "-fimage-binding-base"},
    {"--shift-sampler-binding", "-fsampler-binding-base"},
    {"--shift-ssbo-binding", "-fssbo-binding-base"},
    {"--shift-texture-binding", "-ftexture-binding-base"},
    {"--shift-uav-binding", "-fuav-binding-base"},
    {"--shift-UBO-binding", "-fubo-binding-base"},
    {"--shift-ubo-binding", "-fubo-binding-base"},
    {"--scb", "-fcbuffer-binding-base"},
    {"--sib", "-fimage-binding-base"},
    {"--ssb", "-fsampler-binding-base"},
    {"--sbb", "-fssbo-binding-base"},
    {"--stb", "-ftexture-binding-base"},
    {"--suavb", "-fuav-binding-base"},
    {"--sub", "-fubo-binding-base"},
    // slangc
    {"-target", "--emit"},
    {"-entry", "--entry"},
    {"-stage", "--stage"},
    {"-lang", "-x"},
    {"-depfile", "--depfile"},
    {"-g0", "--no-debug-info"},
    {"-g1", "-g"},
    {"-g2", "-g"},
    {"-g3", "-g"},
    {"-emit-spirv-directly", ""},
    {"-skip-spirv-validation", ""},
};

/// Flags of those compilers that ask for something that muster doesn't do.
struct Unsupported {
    std::string_view flags;
    std::string_view feature;
    std::string_view fix;
};

constexpr Unsupported unsupportedFlags[] = {
    {"-E -output-preprocessor", "stop after preprocessing", "keep the other compiler for this step"},
    {"-G -G100", "compile for OpenGL", "keep glslang for OpenGL, or leave the flag out for Vulkan"},
    {"--client", "choose among APIs", "leave the flag out for Vulkan"},
    {"-q --reflect-* -reflection-json", "write reflection data",
     "reflect on the SPIR-V that it writes, or keep slangc and use the plugin ('muster plugin-dir')"},
    {"--hlsl-* -fhlsl*", "use glslang's HLSL front end", "give slangc's flags instead, since HLSL goes to Slang"},
    {"-emit-spirv-via-glsl", "compile Slang by way of GLSL", "leave the flag out"},
    {"-source-embed-*", "embed as slangc does", "use --emit header, and --variable-name for the array's name"},
};

using OwnFlags = std::map<std::string, bool, std::less<>>; ///< By name: whether it takes a value.

OwnFlags ownFlags(const Command& command) {
    OwnFlags flags{{"-h", false}, {"--help", false}};
    for (const Flag& flag : command.flags)
        for (const std::string_view name : split(flag.names, ',')) flags.emplace(name, !flag.value.empty());
    return flags;
}

/// Such a flag stands behind another compiler's spelling, and is no promise of its own.
bool isHidden(const Command& command, std::string_view name) {
    return std::any_of(command.flags.begin(), command.flags.end(),
                       [&](const Flag& flag) { return flag.help.empty() && flag.names == name; });
}

/// The name in "--name=value" or "-Nvalue".
std::string_view flagName(std::string_view word) { return word.substr(0, word.starts_with("--") ? word.find('=') : 2); }

/// Empty if the flag asks for nothing.
std::string ourSpelling(const std::string& word, std::string_view next) {
    if (word == "-S" && frontend::stageOfName(next) != Stage::Unknown) return "--stage"; // glslang's, not glslc's.
    if (word == "-target" && !next.empty() && !next.starts_with("spirv"))
        refuseUsage(fmt::format("muster writes only SPIR-V, not '{}'", next), "keep slangc for the other targets");
    // glslang's -x takes no value, so a flag or a file follows it.
    if (word == "-x" && (next.empty() || next.starts_with('-') || next.find('.') != std::string_view::npos))
        return "--emit=num";
    for (const auto& [theirs, ours] : spellings)
        if (frontend::isUseOf(theirs, word)) return std::string(ours) + word.substr(theirs.size());
    return word;
}

std::vector<std::string> otherSpellings(const Command& command) {
    std::vector<std::string> names;
    if (!command.takesFrontEndFlags) return names;
    const OwnFlags own = ownFlags(command);
    for (const auto& [theirs, ours] : spellings)
        if (ours.size() < 2 || own.contains(flagName(ours)) ||
            std::any_of(frontend::knownFlags().begin(), frontend::knownFlags().end(),
                        [name = ours](const frontend::FlagSpec& flag) { return flag.name == name; }))
            names.emplace_back(theirs);
    for (const frontend::FlagSpec& flag : frontend::knownFlags())
        if (std::find(names.begin(), names.end(), flag.name) == names.end()) names.emplace_back(flag.name);
    return names;
}

[[noreturn]] void refuseFlag(const Command& command, const std::string& word) {
    for (const auto& [flags, feature, fix] : unsupportedFlags)
        for (const std::string_view flag : split(flags, ' '))
            if (command.takesFrontEndFlags && frontend::isUseOf(flag, word))
                refuseUsage(fmt::format("'{}' is not supported: muster doesn't {}", word, feature), std::string(fix));
    std::vector<std::string> names;
    for (const auto& own : ownFlags(command))
        if (!isHidden(command, own.first)) names.push_back(own.first);
    for (std::string& name : otherSpellings(command)) names.push_back(std::move(name));
    const std::string name = word.substr(0, word.find('='));
    if (std::find(names.begin(), names.end(), name) != names.end() && name != word)
        refuseUsage(fmt::format("{} takes no value after '='", name),
                    fmt::format("see 'muster {} --help'", command.name));
    const std::string nearest = name.size() > 2 ? nearestName(name, names) : "";
    const std::string help = fmt::format("'muster {} --help' lists the flags", command.name);
    refuseUsage(fmt::format("unknown flag '{}' for 'muster {}'", name, command.name),
                nearest.empty() ? help : fmt::format("did you mean '{}'? {}", nearest, help));
}

} // namespace

std::vector<std::string> respell(const Command& command, std::vector<std::string> arguments) {
    const OwnFlags own = ownFlags(command);
    std::vector<std::string> flags;
    std::vector<std::string> operands;
    for (std::span<std::string> rest = arguments; !rest.empty();) {
        const std::string typed = rest[0];
        std::string& word = rest[0];
        size_t length = 1;
        if (word == "--") {
            operands.insert(operands.end(), rest.begin() + 1, rest.end());
            break;
        }
        if (word.size() < 2 || word[0] != '-') {
            operands.push_back(word);
            rest = rest.subspan(1);
            continue;
        }
        if (isHidden(command, flagName(word))) refuseFlag(command, typed);
        if (word == "-O" || word == "-x" || (command.takesFrontEndFlags && !own.contains(word)))
            word = ourSpelling(word, rest.size() > 1 ? rest[1] : "");
        if (word == "-") continue; // It has become an operand.
        if (const size_t words = command.takesFrontEndFlags ? frontend::flagLength(rest) : 0) {
            length = words;
            for (const std::string& each : rest.first(length))
                flags.insert(flags.end(), {std::string(frontEndFlag), each});
        } else if (!word.empty()) {
            const auto flag = own.find(flagName(word));
            if (flag == own.end() || (!flag->second && word != flag->first)) refuseFlag(command, typed);
            flags.push_back(flag->first);
            if (word != flag->first)
                flags.push_back(word.substr(flag->first.size() + (word.starts_with("--") ? 1 : 0)));
            else if (flag->second && rest.size() > 1)
                flags.push_back(rest[length++]);
            else if (flag->second)
                refuseUsage(typed + " lacks its value", fmt::format("see 'muster {} --help'", command.name));
        }
        rest = rest.subspan(length);
    }
    if (!operands.empty() && !command.operands.set)
        refuseUsage(fmt::format("'muster {}' has no use for '{}'", command.name, operands[0]), "leave it out");
    if (!operands.empty()) flags.emplace_back("--");
    flags.insert(flags.end(), operands.begin(), operands.end());
    return flags;
}

std::string otherSpellingsHelp(const Command& command) {
    constexpr size_t width = 100;
    std::string help;
    size_t lineStart = 0;
    for (const std::string& name : otherSpellings(command)) {
        if (help.empty() || help.size() - lineStart + name.size() >= width) {
            help += "\n ";
            lineStart = help.size();
        }
        help += " " + name;
    }
    return help.empty() ? "" : "Flags of glslc, glslang and slangc that work too:" + help + "\n\n";
}

} // namespace muster::cli
