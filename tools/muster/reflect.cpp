#include "reflect/reflect.hpp"
#include "driver/batch.hpp"
#include "frontend/frontend.hpp"
#include "tools/muster/compile.hpp"
#include "tools/muster/console.hpp"

#include <algorithm>
#include <cstring>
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
    if (sources.size() != 1)
        refuseUsage("reflect describes one module at a time", "name one file; --link adds libraries");
    driver::Unit unit{sources, settings.options, {{settings.output}}};
    unit.options.check = false;
    if (isCompiled(sources[0]) && !settings.changesModule) unit.options.level = Level::Untouched;

    driver::JobResult outcome;
    driver::runInPool(
        1, [&](size_t) { return driver::Job{.units = {unit}}; }, settings.pool,
        [&](size_t, driver::JobResult finished) { outcome = std::move(finished); });
    // The job's one file is the module. Its description is written in its place.
    for (driver::OutputFile& file : outcome.files) {
        std::vector<uint32_t> words(file.bytes.size() / sizeof(uint32_t));
        std::memcpy(words.data(), file.bytes.data(), file.bytes.size());
        file.bytes = reflectAsJson(words, sources[0].path);
        file.kind = driver::OutputFile::Kind::Other;
    }
    driver::OverwriteGuard guard;
    guard.protect(sources[0].path);
    driver::writeOutputs(outcome, guard, driver::Rewrite::Always);
    Console(sources).print(outcome.result);
    return outcome.result.status;
}

} // namespace

Command reflectCommand() {
    const auto settings = std::make_shared<ReflectSettings>();
    Command command{.name = "reflect",
                    .summary = "Describe what a shader binds, reads and writes, as JSON",
                    .examples = "muster reflect blur.spv\nmuster reflect -O water.slang -o water.json",
                    .flags = {{"-o,--output", "FILE", "Write to this file", storeIn(settings->output)}},
                    .run = [settings] { return runReflect(*settings); }};
    addModuleFlags(command, *settings);
    const auto isAnyOf = [](const Flag& flag, std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, flag.names) != 0;
    };
    std::erase_if(command.flags,
                  [&](const Flag& flag) { return isAnyOf(flag, {"--emit", "--variable-name", "--baseline"}); });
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
