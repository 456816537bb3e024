#include "driver/project/ninja.hpp"

#include "diagnostics/refusal.hpp"
#include "support/os.hpp"

#include <fmt/format.h>

#include <algorithm>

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

std::string shellWord(const std::string& word) { return escapedForNinja(os::quotedWord(word), "$"); }

std::string buildStatement(const Step& step, const ShaderGroup& group, const driver::Recipe& recipe,
                           const std::string& tool) {
    std::string outputs;
    std::string reflections;
    std::string sources;
    std::vector<std::string> flags = group.arguments;
    for (const Define& define : step.defines) flags.push_back(fmt::format("-D{}={}", define.name, define.value));
    if (group.isPipeline) flags.emplace_back("--pipeline");
    const bool namesArrays =
        std::ranges::any_of(step.products, [](const auto& each) { return !each.arrayName.empty(); });
    for (const Product& product : step.products) {
        outputs += " " + ninjaPath(product.output);
        if (recipe.writesReflection) reflections += " " + ninjaPath(driver::reflectionPathOf(product.output));
        sources += " " + ninjaPath(product.source);
        const std::string array = product.arrayName.empty() ? recipe.outputAt(product.output).name : product.arrayName;
        if (namesArrays) flags.insert(flags.end(), {"--variable-name", array});
        flags.insert(flags.end(), {"-o", product.output});
    }
    const std::string depfile = step.firstOutput() + ".d";
    flags.insert(flags.end(), {"--depfile", depfile});
    std::string text = fmt::format("\nbuild{}{}{}: muster{} | {}", outputs, reflections.empty() ? "" : " |",
                                   reflections, sources, ninjaPath(tool));
    for (const Source& library : recipe.options.libraries) text += " " + ninjaPath(library.path);
    text += fmt::format("\n  depfile = {}\n  flags =", escapedForNinja(depfile, "$"));
    for (const std::string& flag : flags) text += " " + shellWord(flag);
    return text + "\n";
}

} // namespace

std::string ninjaFile(const Manifest& manifest, const std::vector<Step>& steps,
                      const std::vector<driver::Recipe>& recipes, const std::string& tool) {
    // A command that runs remotely or in a sandbox must leave nothing behind, so the user has to ask for the server.
    const bool usesServer = os::environmentVariable("MUSTER_SERVER") == "1";
    std::string text =
        fmt::format("{}. Run ninja in the manifest's folder.\n"
                    "muster = {}\n"
                    "server = {:d}\n\n"
                    "rule muster\n"
                    "  command = $muster --setenv MUSTER_FLAGS= --setenv MUSTER_SERVER=$server compile $flags -- $in\n"
                    "  deps = gcc\n"
                    "  description = muster $out\n",
                    ninjaSignature, shellWord(tool), usesServer);
    for (const Step& step : steps) text += buildStatement(step, manifest.groups[step.group], recipes[step.group], tool);
    return text;
}

} // namespace muster::project
