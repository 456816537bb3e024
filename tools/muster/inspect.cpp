#include "inspect/inspect.hpp"
#include "support/files.hpp"
#include "tools/muster/compile.hpp"
#include "tools/muster/reporter.hpp"

#include <memory>

namespace muster::cli {
namespace {

using inspection::View;

struct InspectSettings : ModuleSettings {
    inspection::Request request;
    bool hasFormat = false;
    std::string output = "-";
};

Status runInspect(InspectSettings& settings) {
    size_t otherFiles = 0;
    const std::vector<Source> sources = driver::shadersOf(operandsOf(settings), settings.options, otherFiles);
    if (sources.size() != 1) refuseUsage("inspect shows one shader at a time", "name one file; --link adds libraries");
    if (!settings.hasFormat && extension(settings.output) == ".json") settings.request.view = View::Json;
    if (!settings.hasFormat && extension(settings.output) == ".html") settings.request.view = View::Html;
    const driver::Unit unit{sources,
                            settings.options,
                            {{settings.output, driver::Form::SideFile}},
                            driver::Unit::Goal::Inspect,
                            settings.request};
    Reporter reporter(ReportFormat::Text);
    return runAndReport({.jobs = {{.units = {unit}}}}, settings, reporter);
}

} // namespace

Command inspectCommand() {
    using Value = const std::string&;
    const auto settings = std::make_shared<InspectSettings>();
    Command command{
        .name = "inspect",
        .summary = "Show what a shader holds live, what could be fused, and what can be undefined",
        .examples = "muster inspect blur.comp\nmuster inspect blur.comp --format html -o blur.html\n"
                    "muster inspect -O blur.spv --format json",
        .flags = {{"--format", "FORMAT", "text (default), json or html",
                   [&all = *settings](Value name) {
                       all.request.view = static_cast<View>(parseChoice("--format", name, {"text", "json", "html"}));
                       all.hasFormat = true;
                   }},
                  {"-o,--output", "FILE", "Write to this file; .json and .html choose the format",
                   storeIn(settings->output)},
                  {"--all", "", "List every group and open condition; in JSON, the proved conditions too",
                   setTo(settings->request.showsAll, true)},
                  {"--folding-budget", "BYTES", "The largest value that counts as foldable (default: 1048576)",
                   [&all = *settings](Value bytes) {
                       all.request.foldingBudget = parseCount("--folding-budget", bytes);
                   }}},
        .run = [settings] { return runInspect(*settings); }};
    Command compile;
    addModuleFlags(compile, *settings);
    for (Flag& flag : compile.flags) {
        if (flag.names == "-O") flag.help = "-O: show the optimized code, not the code as written";
        if (flag.names == "-O" || flag.names == "--library" || flag.names == "--no-check")
            command.flags.push_back(flag);
    }
    addInputFlags(command, *settings);
    return command;
}

} // namespace muster::cli
