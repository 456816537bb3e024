#include "frontend/frontend.hpp"
#include "tools/muster/compile.hpp"
#include "tools/muster/reporter.hpp"

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace muster::cli {
namespace {

struct ReflectSettings : ModuleSettings {
    std::string output = "-";
    bool changesModule = false; ///< A flag asks for another module than a SPIR-V input is.
};

bool isCompiled(const Source& source) {
    const Language language =
        source.language == Language::ByExtension ? frontend::languageOfPath(source.path) : source.language;
    return language == Language::Spirv || language == Language::SpirvAssembly;
}

Status runReflect(ReflectSettings& settings) {
    size_t otherFiles = 0;
    const std::vector<Source> sources = driver::shadersOf(operandsOf(settings), settings.options, otherFiles);
    if (sources.size() != 1 && !settings.isPipeline)
        refuseUsage("reflect describes one module at a time",
                    "name one file, or add --pipeline; 'muster compile --reflect' describes each of its outputs");
    driver::Unit unit{sources, settings.options, {{settings.output, driver::Form::Reflection}}};
    unit.options.check = false;
    if (settings.isPipeline)
        unit.pipeline = PipelineModules::OneForAll;
    else if (isCompiled(sources[0]) && !settings.changesModule)
        unit.options.level = Level::Untouched;
    Reporter reporter(ReportFormat::Text);
    return runAndReport({.jobs = {{.units = {unit}}}}, settings, reporter);
}

} // namespace

Command reflectCommand() {
    const auto settings = std::make_shared<ReflectSettings>();
    Command command{
        .name = "reflect",
        .summary = "Describe what a shader binds, reads and writes, as JSON",
        .examples = "muster reflect blur.spv\nmuster reflect -O water.slang -o water.json",
        .flags = {{"-o,--output", "FILE", "Write to this file", storeIn(settings->output)}, pipelineFlag(*settings)},
        .run = [settings] { return runReflect(*settings); }};
    addModuleFlags(command, *settings);
    const auto isAnyOf = [](const Flag& flag, std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, flag.names) != 0;
    };
    std::erase_if(command.flags, [&](const Flag& flag) {
        return isAnyOf(flag, {"--emit", "--variable-name", "--baseline", "--write-baseline", "--reflect"});
    });
    for (Flag& flag : command.flags) {
        if (!isAnyOf(flag,
                     {"-O", "--link", "--spec", "--strip", "--instrument", "--library", "--legalize-hlsl", "--entry"}))
            continue;
        flag.set = [set = std::move(flag.set), &changes = settings->changesModule](const std::string& value) {
            changes = true;
            set(value);
        };
    }
    return command;
}

} // namespace muster::cli
