#include "driver/project/ninja.hpp"

#include "diagnostics/refusal.hpp"
#include "support/os.hpp"

#include <fmt/format.h>

namespace muster::project {
namespace {

std::string escapedForNinja(const std::string& text, std::string_view special) {
    std::string escaped;
    for (const char c : text) {
        if (c == '\n' || c == '\r' || (c == '|' && special.size() > 1))
            throw Refusal(RuleId::Usage, fmt::format("Ninja has no way to spell '{}'", text), "rename the file");
        if (special.find(c) != std::string_view::npos) escaped += '$';
        escaped += c;
    }
    return escaped;
}

std::string ninjaPath(const std::string& path) { return escapedForNinja(path, "$ :"); }

std::string shellWord(const std::string& word) {
    constexpr std::string_view harmless = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:";
    if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return escapedForNinja(quoted + "'", "$");
}

} // namespace

std::string ninjaFile(const Manifest& manifest, const std::vector<Step>& steps,
                      const std::vector<std::vector<Source>>& libraries, const std::string& tool) {
    // A command that runs remotely or in a sandbox must leave nothing behind, so the user has to ask for the server.
    const bool usesServer = os::environmentVariable("MUSTER_SERVER") == "1";
    std::string text = fmt::format("{}. Run ninja in the manifest's folder.\n"
                                   "muster = {}\n"
                                   "server = {:d}\n\n"
                                   "rule muster\n"
                                   "  command = MUSTER_FLAGS= MUSTER_SERVER=$server $muster compile $flags -o $out "
                                   "--depfile $out.d -- $in\n"
                                   "  depfile = $out.d\n"
                                   "  deps = gcc\n"
                                   "  description = muster $out\n",
                                   ninjaSignature, shellWord(tool), usesServer);
    for (const Step& step : steps) {
        text +=
            fmt::format("\nbuild {}: muster {} | {}", ninjaPath(step.output), ninjaPath(step.source), ninjaPath(tool));
        for (const Source& library : libraries[step.group]) text += " " + ninjaPath(library.path);
        text += "\n  flags =";
        for (const std::string& argument : manifest.groups[step.group].arguments) text += " " + shellWord(argument);
        for (const Define& define : step.defines)
            text += " " + shellWord(fmt::format("-D{}={}", define.name, define.value));
        if (!step.arrayName.empty()) text += " --variable-name " + shellWord(step.arrayName);
        text += "\n";
    }
    return text;
}

} // namespace muster::project
