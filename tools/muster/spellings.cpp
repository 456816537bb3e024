#include "tools/muster/spellings.hpp"

#include "driver/dialects/flag_table.hpp"
#include "frontend/flags.hpp"
#include "frontend/frontend.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace muster::cli {
namespace {

struct Spelling {
    std::string_view theirs; ///< If it ends in '=', what follows is kept.
    std::string_view ours;   ///< Empty for a flag that asks for what muster always does.
};

constexpr Spelling glslcSpellings[] = {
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
};

constexpr Spelling glslangSpellings[] = {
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
};

constexpr Spelling slangcSpellings[] = {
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

constexpr std::span<const Spelling> allSpellings[] = {glslcSpellings, glslangSpellings, slangcSpellings};

/// Flags that only a dialect has. With no command they are served if the rest of the line is that tool's too.
constexpr std::pair<std::string_view, std::string_view> dialectFlags[] = {
    {"-E", "'muster glslc' or 'muster glslang'"},
    {"-fhlsl* -flimit* -fresource-set-binding", "'muster glslc'"},
    {"-G* -H -R -U* --client --hlsl-* --reflect-* --resource-set-binding --rsb", "'muster glslang'"},
    {"-output-preprocessor -reflection-json -source-embed-* -separate-debug-info -emit-spirv-via-glsl",
     "'muster slangc'"},
    {"--strip-debug --freeze-spec-const --set-spec-const-default-value --skip-validation", "'muster spirv-opt'"},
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
    for (const auto spellings : allSpellings)
        for (const auto& [theirs, ours] : spellings)
            if (frontend::isUseOf(theirs, word)) return std::string(ours) + word.substr(theirs.size());
    return word;
}

std::vector<std::string> otherSpellings(const Command& command) {
    std::vector<std::string> names;
    if (!command.takesFrontEndFlags) return names;
    const OwnFlags own = ownFlags(command);
    for (const auto spellings : allSpellings)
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
    if (command.takesFrontEndFlags) {
        driver::refuseIfFlagOfDxc(word);
        for (const auto& [flags, commands] : dialectFlags)
            for (const std::string_view flag : split(flags, ' '))
                if (frontend::isUseOf(flag, word))
                    refuseUsage(fmt::format("'{}' is not a flag of 'muster {}'", word, command.name),
                                fmt::format("use {}, with that tool's flags alone", commands));
    }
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

/// A flag as it was typed, and its place among the operands.
struct TypedFlag {
    std::string word;
    size_t operandsBefore;
    std::vector<std::string> ours; ///< In the command's own spelling, with its value.
};

struct RespelledLine {
    std::vector<TypedFlag> flags;
    std::vector<std::string> operands;

    bool has(std::string_view names) const {
        const auto all = split(names, ' ');
        return std::ranges::any_of(flags, [&](const TypedFlag& flag) {
            return std::ranges::any_of(all, [&](std::string_view name) { return frontend::isUseOf(name, flag.word); });
        });
    }
    void add(std::vector<std::string> ours) { flags.push_back({"", 0, std::move(ours)}); }
    void addForFrontEnd(std::initializer_list<std::string_view> words) {
        for (const std::string_view word : words) add({std::string(frontEndFlag), std::string(word)});
    }
};

RespelledLine respellEachFlag(const Command& command, std::vector<std::string> arguments) {
    const OwnFlags own = ownFlags(command);
    RespelledLine line;
    for (std::span<std::string> rest = arguments; !rest.empty();) {
        const std::string typed = rest[0];
        std::string& word = rest[0];
        size_t length = 1;
        if (word == "--") {
            line.operands.insert(line.operands.end(), rest.begin() + 1, rest.end());
            break;
        }
        if (word.size() < 2 || word[0] != '-') {
            line.operands.push_back(word);
            rest = rest.subspan(1);
            continue;
        }
        if (isHidden(command, flagName(word))) refuseFlag(command, typed);
        if (word == glslcLineHint || word == hlslByGlslangHint)
            word.clear();
        else if (word == "-O" || word == "-x" || (command.takesFrontEndFlags && !own.contains(word)))
            word = ourSpelling(word, rest.size() > 1 ? rest[1] : "");
        if (word == "-") continue; // It has become an operand.
        std::vector<std::string>& ours = line.flags.emplace_back(TypedFlag{typed, line.operands.size(), {}}).ours;
        if (const size_t words = command.takesFrontEndFlags ? frontend::flagLength(rest) : 0) {
            length = words;
            for (const std::string& each : rest.first(length))
                ours.insert(ours.end(), {std::string(frontEndFlag), each});
        } else if (!word.empty()) {
            const auto flag = own.find(flagName(word));
            if (flag == own.end() || (!flag->second && word != flag->first)) refuseFlag(command, typed);
            ours.push_back(flag->first);
            if (word != flag->first)
                ours.push_back(word.substr(flag->first.size() + (word.starts_with("--") ? 1 : 0)));
            else if (flag->second && rest.size() > 1)
                ours.push_back(rest[length++]);
            else if (flag->second)
                refuseUsage(typed + " lacks its value", fmt::format("see 'muster {} --help'", command.name));
        }
        rest = rest.subspan(length);
    }
    return line;
}

/// Such a flag of glslc's holds for the files that follow it. On a line that doesn't use it so, it holds for every
/// file, even for those before it. With `mustRepeat`, one use alone is never taken so.
void scopeToFollowingInputs(RespelledLine& line, std::string_view name, std::string_view property, bool mustRepeat) {
    std::vector<TypedFlag*> uses;
    for (TypedFlag& flag : line.flags)
        if (flag.word.starts_with(name) && flag.ours.size() == 2 && flag.ours[0] != "--emit") uses.push_back(&flag);
    if (uses.empty()) return;
    const size_t first = uses.front()->operandsBefore;
    if (first == uses.back()->operandsBefore && (mustRepeat || first == 0 || first == line.operands.size())) return;
    for (size_t index = 0; index < uses.size(); ++index) {
        const std::string value = std::exchange(uses[index]->ours, {}).back();
        const size_t end = index + 1 < uses.size() ? uses[index + 1]->operandsBefore : line.operands.size();
        for (size_t input = uses[index]->operandsBefore; input < end; ++input)
            uses[index]->ours.insert(uses[index]->ours.end(),
                                     {std::string(oneInputFlag), fmt::format("{} {} {}", input, property, value)});
    }
}

/// glslang checks that the stages on its line fit together.
void linkStagesAsGlslang(RespelledLine& line) {
    const auto hasStage = [](const std::string& path) {
        return frontend::languageOfPath(path) == Language::Glsl && frontend::stageOfPath(path) != Stage::Unknown;
    };
    if (line.operands.size() < 2 || !line.has("-V* -l") || !line.has("-o*") ||
        line.has("-S --stage* -fshader-stage= --no-link --library") || !std::ranges::all_of(line.operands, hasStage))
        return;
    for (const std::string& path : line.operands)
        line.addForFrontEnd({"--program-file", frontend::extensionOfStage(frontend::stageOfPath(path)), path});
}

/// What a flag means beyond its spelling, or only beside others.
void completeMeanings(RespelledLine& line, const OwnFlags& own, bool isForGlslang) {
    scopeToFollowingInputs(line, "-fshader-stage=", "stage", false);
    scopeToFollowingInputs(line, "-fentry-point=", "entry", false);
    scopeToFollowingInputs(line, "-x", "language", true);
    // These name the function in HLSL. In GLSL the entry point stays main.
    if (line.has("-e --entry-point -fentry-point=") && !line.has("--entry --entry= -entry"))
        line.addForFrontEnd({"--keep-main"});
    if (isForGlslang || line.has(glslcLineHint))
        line.addForFrontEnd({"--written-for", isForGlslang ? "glslang" : "glslc"});
    if (isForGlslang) linkStagesAsGlslang(line);
    if (line.has(hlslByGlslangHint)) {
        line.addForFrontEnd({"--hlsl-by-glslang"});
        line.add({"--legalize-hlsl"});
    }

    if (line.has("-preserve-params") && own.contains("--preserve-bindings")) line.add({"--preserve-bindings"});

    std::string debugFlag; // The last one counts.
    for (const TypedFlag& flag : line.flags)
        if (flag.word.starts_with("-g")) debugFlag = flag.word;
    if (debugFlag == "-g0" && isForGlslang && own.contains("--strip")) line.add({"--strip"});
    if (debugFlag.starts_with("-gV") && own.contains("-g")) line.add({"-g"});
    if (debugFlag == "-g1" || debugFlag == "-g3") line.addForFrontEnd({debugFlag});
}

} // namespace

bool isWrittenFor(OtherTool tool, std::span<const std::string> arguments) {
    const auto isSpelledIn = [](std::span<const Spelling> spellings, const std::string& word) {
        return std::ranges::any_of(spellings,
                                   [&](const Spelling& each) { return frontend::isUseOf(each.theirs, word); });
    };
    return std::ranges::any_of(arguments, [&](const std::string& word) {
        if (tool == OtherTool::Glslang) return isSpelledIn(glslangSpellings, word);
        const auto isSlangs = [&](const frontend::FlagSpec& flag) {
            return flag.tool == frontend::Tool::Slang && frontend::isUseOf(flag.name, word);
        };
        return word != "-g0" &&
               (isSpelledIn(slangcSpellings, word) || std::ranges::any_of(frontend::knownFlags(), isSlangs));
    });
}

std::vector<std::string> respell(const Command& command, std::vector<std::string> arguments) {
    RespelledLine line = respellEachFlag(command, std::move(arguments));
    if (!line.operands.empty() && !command.operands.set)
        refuseUsage(fmt::format("'muster {}' has no use for '{}'", command.name, line.operands[0]), "leave it out");
    if (command.takesFrontEndFlags) {
        const OwnFlags own = ownFlags(command);
        std::vector<std::string> foreign;
        for (const TypedFlag& flag : line.flags)
            if (!own.contains(flag.word)) foreign.push_back(flag.word);
        completeMeanings(line, own, isWrittenFor(OtherTool::Glslang, foreign));
    }
    std::vector<std::string> words;
    for (const TypedFlag& flag : line.flags) words.insert(words.end(), flag.ours.begin(), flag.ours.end());
    if (!line.operands.empty()) words.emplace_back("--");
    words.insert(words.end(), line.operands.begin(), line.operands.end());
    return words;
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
