#include "driver/batch.hpp"
#include "driver/dialects/dialects.hpp"
#include "driver/server/warm_front_ends.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "tools/muster/compile.hpp"
#include "tools/muster/reporter.hpp"
#include "tools/muster/run.hpp"
#include "tools/muster/stand_in.hpp"
#include "tools/muster/words.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.h>

#include <algorithm>

namespace muster::cli {
namespace {

std::vector<Command> allCommands() {
    std::vector<Command> commands;
    commands.push_back(compileCommand());
    commands.push_back(checkCommand());
    commands.push_back(explainCommand());
    commands.push_back(inspectCommand());
    commands.push_back(reflectCommand());
#ifdef MUSTER_WITH_VULKAN
    commands.push_back(testCommand());
    commands.push_back(devicesCommand());
#endif
    commands.push_back(runCommand());
    commands.push_back(buildCommand());
    commands.push_back(pluginDirCommand());
    commands.push_back(serverCommand());
    return commands;
}

void printOverview(std::FILE* stream, const std::vector<Command>& commands) {
    fmt::print(stream, "muster specializes, inlines, checks and optimizes shaders on their way to Vulkan.\n\n"
                       "Usage: muster COMMAND [FLAG...] [INPUT...]\n\n");
    for (const Command& command : commands) fmt::print(stream, "  {:12}{}\n", command.name, command.summary);
    fmt::print(stream,
               "\n'muster COMMAND --help' gives flags and examples, and 'muster --version' the versions in use.\n"
               "'muster glslc', 'muster glslang', 'muster slangc' and 'muster spirv-opt' behave as those tools.\n"
               "With no command, muster compiles, and takes the usual flags of the first three.\n"
               "Exit codes: 0 done; 1 a finding or a failed test; 2 bad input or usage; 3 muster's own fault.\n");
}

Status dispatch(std::vector<std::string> arguments) {
    const std::vector<Command> commands = allCommands();
    if (arguments.empty()) {
        printOverview(stderr, commands);
        return Status::BadInput;
    }
    const std::string first = arguments[0];
    if (first == "--help" || first == "-h" || first == "help") {
        printOverview(stdout, commands);
        return Status::Ok;
    }
    if (first == "--version" || first == "-v" || first == "-version") {
        fmt::print("muster {}\nSPIRV-Tools {}\nglslang {}\nSlang {}\n", MUSTER_VERSION, spvSoftwareVersionString(),
                   frontend::glslangVersion(), frontend::slangVersion());
        return Status::Ok;
    }

    auto command =
        std::find_if(commands.begin(), commands.end(), [&](const Command& each) { return each.name == first; });
    if (command != commands.end()) {
        arguments.erase(arguments.begin());
    } else if (first.starts_with('-') || first.find_first_of("./") != std::string::npos || isFile(first) ||
               isFolder(first)) {
        if (const auto status = runIfAnotherToolsLine(arguments)) return *status;
        command = commands.begin();
    } else {
        std::vector<std::string> names;
        names.reserve(commands.size());
        for (const Command& each : commands) names.push_back(each.name);
        const std::string nearest = nearestName(first, names);
        refuseUsage(fmt::format("unknown command '{}'", first), nearest.empty()
                                                                    ? "'muster --help' lists the commands"
                                                                    : fmt::format("did you mean '{}'?", nearest));
    }
    if (command == commands.begin()) {
        const auto extra = flagsFromEnvironment();
        arguments.insert(std::find(arguments.begin(), arguments.end(), "--"), extra.begin(), extra.end());
    }
    return parseArguments(*command, arguments) ? command->run() : Status::Ok;
}

/// `muster glslc` is installed as `muster-glslc` too, for builds that take one path.
int runProgram(std::vector<std::string> words) {
    if (words.size() == 2 && words[1] == driver::workerFlag) driver::serveJobs();
    if (words.size() > 1 && (words[1] == driver::serverFlag || words[1] == driver::serverWorkerFlag))
        driver::runServerPart(std::span(words).subspan(1));
    if (const auto exitCode = runIfForLayer(words)) return *exitCode;
    // For the commands of a Ninja file, which on Windows have no shell to do this.
    while (words.size() > 2 && words[1] == "--setenv" && words[2].find('=') != std::string::npos) {
        const size_t equals = words[2].find('=');
        os::setEnvironmentVariable(words[2].substr(0, equals).c_str(), words[2].substr(equals + 1));
        words.erase(words.begin() + 1, words.begin() + 3);
    }
    constexpr std::string_view prefix = "muster-";
    std::string name = fileName(words[0]);
    if (extension(name) == os::conventions.programSuffix) name.resize(name.size() - extension(name).size());
    if (name.starts_with(prefix) && driver::isDialect(name.substr(prefix.size())))
        words.insert(words.begin() + 1, name.substr(prefix.size()));
    if (words.size() == 3 && words[1] == "help") words = {words[0], words[2], "--help"};
    if (words.size() > 1 && driver::isDialect(words[1])) return runAsTool(words[1], {words.begin() + 2, words.end()});
    return static_cast<int>(dispatch(expandResponseFiles({words.begin() + 1, words.end()})));
}

} // namespace
} // namespace muster::cli

int main(int count, char** arguments) {
    using namespace muster;
    int exitCode = 0;
    const Result failure = driver::resultOf([&] {
        exitCode = cli::runProgram(os::startProgram(count, arguments));
        writeFile("-", ""); // Flushes, and refuses if that fails.
        return Result{};
    });
    cli::Console().print(failure);
    return failure.status == Status::Ok ? exitCode : static_cast<int>(failure.status);
}
