#include "driver/dialects/flag_table.hpp"

#include "diagnostics/refusal.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace muster::driver {
namespace {

/// How much of the word the name accounts for; 0 if the word is no use of it.
size_t matchedLength(std::string_view name, std::string_view word) {
    const bool takesText = name.ends_with('*') || name.ends_with('=');
    if (name.ends_with('*')) name.remove_suffix(1);
    return (takesText ? word.starts_with(name) : word == name) ? name.size() : 0;
}

[[noreturn]] void refuseUnknownFlag(const FlagTable& table, const std::string& word) {
    refuseIfFlagOfDxc(word);
    std::vector<std::string> names;
    for (const ToolFlag& flag : table.flags)
        for (const std::string_view name : split(flag.names, ' '))
            if (flag.honour) names.emplace_back(name.substr(0, name.find('*')));
    const std::string name = word.substr(0, word.find('='));
    const std::string nearest = name.size() > 3 ? nearestName(name, names) : "";
    const std::string help = fmt::format("'muster {} --help' lists the flags", table.tool);
    refuseCommandLine(fmt::format("unknown flag '{}' for 'muster {}'", name, table.tool),
                      nearest.empty() ? help : fmt::format("did you mean '{}'? {}", nearest, help));
}

void appendWrapped(std::string& text, std::string_view names) {
    constexpr size_t width = 100;
    for (const std::string_view name : split(names, ' ')) {
        if (text.size() - text.rfind('\n') + name.size() >= width) text += "\n ";
        text.append(" ").append(name);
    }
}

} // namespace

FlagUse::FlagUse(std::span<const std::string> fromFlag, size_t nameLength) : line(fromFlag), nameSize(nameLength) {}

std::string FlagUse::value() { return line[0].size() > nameSize ? attached() : take(); }

const std::string& FlagUse::take() {
    if (taken == line.size())
        refuseCommandLine(fmt::format("{} lacks a value", name()), "give it the values that the tool asks for");
    return line[taken++];
}

void FlagUse::refuseValue(std::string_view given, std::string_view wanted) const {
    refuseCommandLine(fmt::format("{} cannot be '{}'", name(), given), fmt::format("give {}", wanted));
}

size_t FlagUse::choice(std::string_view given, std::string_view choices) const {
    const auto all = split(choices, ' ');
    const auto found = std::find(all.begin(), all.end(), given);
    if (found == all.end()) refuseValue(given, fmt::format("one of: {}", fmt::join(all, ", ")));
    return static_cast<size_t>(found - all.begin());
}

uint32_t FlagUse::number(std::string_view given) const {
    const bool isHexadecimal = given.starts_with("0x") || given.starts_with("0X");
    const char* end = given.data() + given.size();
    uint32_t result = 0;
    const auto parsed = std::from_chars(given.data() + (isHexadecimal ? 2 : 0), end, result, isHexadecimal ? 16 : 10);
    if (parsed.ec != std::errc{} || parsed.ptr != end) refuseValue(given, "a whole number");
    return result;
}

void FlagTable::read(std::span<const std::string> words) const {
    while (!words.empty()) {
        const std::string& typed = words[0];
        if (typed.size() < 2 || typed[0] != '-') {
            operand(typed);
            words = words.subspan(1);
            continue;
        }
        const std::string word = longFlagsIgnoreCase && typed.starts_with("--") ? lowerCase(typed) : typed;
        const ToolFlag* best = nullptr;
        std::pair<size_t, bool> bestMatch{0, true}; // Its length, and whether the name is the whole word.
        for (const ToolFlag& flag : flags)
            for (const std::string_view name : split(flag.names, ' '))
                if (const std::pair match{matchedLength(name, word), name == word}; match > bestMatch) {
                    best = &flag;
                    bestMatch = match;
                }
        if (best == nullptr) refuseUnknownFlag(*this, typed);
        if (!best->honour)
            refuseCommandLine(fmt::format("'{}' is not supported: {}", typed, best->reason), std::string(best->fix));
        FlagUse use(words, bestMatch.first);
        best->honour(use);
        words = use.rest();
    }
}

std::string FlagTable::help(std::string_view usage) const {
    std::string text = fmt::format(
        "Usage: muster {0} {1}\n\nThese flags mean what they mean to {0}; * stands for any text:\n ", tool, usage);
    for (const ToolFlag& flag : flags)
        if (flag.honour) appendWrapped(text, flag.names);
    for (const ToolFlag& flag : flags)
        if (!flag.honour) appendWrapped(text += fmt::format("\n\nRefused, since {}:\n ", flag.reason), flag.names);
    return text + "\n\nThe long flags of 'muster compile' that steer the checks and linking work too, such as "
                  "--no-check,\n--baseline and --link. MUSTER_FLAGS can hold any of its flags.\n";
}

void refuseCommandLine(std::string message, std::string fix) {
    throw Refusal(RuleId::Usage, std::move(message), std::move(fix));
}

void refuseIfFlagOfDxc(std::string_view word) {
    constexpr std::string_view flagsOfDxc =
        "-spirv -T* -Fo* -Fh* -Fc* -Fd* -Fe* -Fre* -Frs* -Fsh* -Fi* -Vn* -HV* -Zi -Zs -Zpr -Zpc -Zss -Zsb -Ges -Gis "
        "-Gec -Gfa -Gfp -WX -Vd -Qembed_debug -Qstrip_* -nologo -no-warnings -enable-16bit-types -all-resources-bound "
        "-all_resources_bound -fspv-* -fvk-auto-shift-bindings -fvk-bind-register -fvk-bind-resource-heap "
        "-fvk-bind-sampler-heap -fvk-bind-counter-heap -fvk-stage-io-order=* -fvk-support-nonzero-base-* -fcgl";
    for (const std::string_view name : split(flagsOfDxc, ' '))
        if (matchedLength(name, word) > 0)
            refuseCommandLine(fmt::format("'{}' is a flag of DXC, and muster doesn't stand in for DXC", word),
                              "keep DXC, and let muster replace its optimizer: run 'dxc -spirv -O0 ... -Fo raw.spv', "
                              "and then 'muster spirv-opt --legalize-hlsl -O raw.spv -o out.spv'");
}

} // namespace muster::driver
