#include "tools/muster/batch.hpp"
#include "tools/muster/console.hpp"
#include "tools/muster/inputs.hpp"

#include <memory>

namespace muster::cli {
namespace {

Status runCheck(const InputSettings& settings) {
    const std::vector<Source> sources = collectSources(settings);
    Console console(sources);
    const Status status = runForEach(
        sources, settings.options, settings.pool, [&](size_t job) { return check(sources[job], settings.options); },
        [&](size_t, const Result& result) { console.print(result); });
    console.printPassTimes();
    return status;
}

} // namespace

Command checkCommand() {
    const auto settings = std::make_shared<InputSettings>();
    Command command{.name = "check",
                    .summary = "Check that every invocation reaches every barrier",
                    .examples = "muster check blur.comp\nmuster check shaders build/spv",
                    .run = [settings] { return runCheck(*settings); }};
    addInputFlags(command, *settings);
    return command;
}

} // namespace muster::cli
