#include "tools/muster/stand_in.hpp"

#include "diagnostics/refusal.hpp"
#include "driver/dialects/dialects.hpp"
#include "driver/run_job.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tools/muster/compile.hpp"
#include "tools/muster/reporter.hpp"
#include "tools/muster/spellings.hpp"
#include "tools/muster/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

namespace muster::cli {
namespace {

using Arguments = std::vector<std::string>;
using driver::Invocation;

struct MixedLine {
    Arguments theirs;
    Arguments ours;
};

bool isAmong(std::string_view word, std::string_view names) { return std::ranges::count(split(names, ' '), word) > 0; }

/// No other tool has a flag of these names.
MixedLine separateOwnFlags(const Arguments& arguments) {
    constexpr std::string_view switches = "--no-check --strict --assume-one-workgroup --instrument --no-validate "
                                          "--validate-large-output --time-passes --strip";
    constexpr std::string_view withValues =
        "--check --disable --baseline --link --spec --assume-spec --assume-subgroup-size "
        "--max-instructions --report-binding --timeout --jobs";
    MixedLine line;
    bool isOwnValue = false;
    for (const std::string& word : arguments) {
        const bool isOwn = isOwnValue || isAmong(word, switches) || isAmong(word.substr(0, word.find('=')), withValues);
        (isOwn ? line.ours : line.theirs).push_back(word);
        isOwnValue = !isOwnValue && isAmong(word, withValues);
    }
    for (std::string& word : flagsFromEnvironment()) line.ours.push_back(std::move(word));
    return line;
}

int runWithOwnFlags(Invocation invocation, const Arguments& ownFlags) {
    ModuleSettings shared;
    applyModuleFlags(ownFlags, shared);
    for (driver::Job& job : invocation.jobs) {
        job.otherDependencies.insert(job.otherDependencies.end(), responseFiles().begin(), responseFiles().end());
        for (driver::Unit& unit : job.units) {
            ModuleSettings settings;
            settings.options = std::move(unit.options);
            applyModuleFlags(ownFlags, settings);
            unit.options = std::move(settings.options);
            for (Source& input : unit.inputs) {
                if (input.path != "-" || input.contents) continue;
                input.path = "<stdin>";
                input.contents = readStandardInput();
            }
        }
    }
    return runInvocation(std::move(invocation), shared);
}

std::optional<Invocation> readAs(std::string_view tool, const Arguments& arguments) {
    try {
        return driver::parseDialect(tool, arguments);
    } catch (const Refusal&) {
        return std::nullopt;
    }
}

bool anyUnit(const Invocation& invocation, const std::function<bool(const driver::Unit&)>& holds) {
    return std::ranges::any_of(invocation.jobs,
                               [&](const driver::Job& job) { return std::ranges::any_of(job.units, holds); });
}

/// What `muster compile` makes of a line.
struct CompileReading {
    bool isComplete = false; ///< It knows every flag, and has somewhere to write.
    Arguments inputs;
};

CompileReading readAsCompile(const Arguments& arguments) {
    try {
        const Command command = compileCommand();
        const Arguments words = respell(command, arguments);
        const auto separator = std::ranges::find(words, "--");
        const auto has = [&](std::string_view names) {
            return std::any_of(words.begin(), separator, [&](const std::string& word) { return isAmong(word, names); });
        };
        CompileReading reading{.inputs = {separator + (separator == words.end() ? 0 : 1), words.end()}};
        if (has("-h --help")) return {.isComplete = true};
        parseArguments(command, arguments);
        // It would take glslang's limits, and the sets that follow a shift of bindings, for shaders.
        const auto isGlslangsValue = [](const std::string& word) {
            return word.ends_with(".conf") ||
                   (word.find_first_not_of("0123456789") == std::string::npos && !isFile(word) && !isFolder(word));
        };
        reading.isComplete = has("-o --output --out-dir -c --dependencies-only asm spirv-asm spirv-assembly") &&
                             std::ranges::none_of(reading.inputs, isGlslangsValue);
        return reading;
    } catch (const Refusal&) {
        return {};
    }
}

/// Whether the line needs what only slangc's whole job has: one program from several files, or modules of Slang's own.
bool needsSlangc(const Arguments& arguments, const CompileReading& reading) {
    const auto isSlang = [](const std::string& path) { return isAmong(extension(path), ".slang .hlsl"); };
    return std::ranges::any_of(arguments, [](const std::string& word) { return word.ends_with(".slang-module"); }) ||
           (isWrittenFor(OtherTool::Slangc, arguments) &&
            (std::ranges::count_if(reading.inputs, isSlang) > 1 || std::ranges::count(arguments, "-specialize") > 0));
}

/// glslang links the files of one stage into one shader.
bool needsGlslang(const Arguments& arguments, const CompileReading& reading) {
    std::set<Stage> stages;
    for (const std::string& path : reading.inputs) stages.insert(frontend::stageOfPath(path));
    return isWrittenFor(OtherTool::Glslang, arguments) && stages.size() < reading.inputs.size() &&
           !stages.contains(Stage::Unknown);
}

/// HLSL means something else to glslang than to Slang. It goes to glslang if the line is glslc's or glslang's from end
/// to end, and asks for something that Slang would not do.
bool hasHlslForGlslang(const Invocation& invocation, bool isGlslangs) {
    return anyUnit(invocation, [&](const driver::Unit& unit) {
        const Source& input = unit.inputs.front();
        const auto isForFrontEnd = [](const std::string& flag) { return flag.starts_with("-f"); };
        return input.language == Language::Hlsl && input.stage != Stage::Unknown &&
               (isGlslangs || input.entry != "main" || std::ranges::any_of(unit.options.frontEnd.flags, isForFrontEnd));
    });
}

void addHints(Arguments& arguments, const Arguments& theirs) {
    const bool isGlslangs = isWrittenFor(OtherTool::Glslang, theirs);
    const auto invocation = readAs(isGlslangs ? "glslang" : "glslc", theirs);
    if (!invocation) return;
    if (hasHlslForGlslang(*invocation, isGlslangs)) arguments.emplace(arguments.begin(), hlslByGlslangHint);
    if (!isGlslangs) arguments.emplace(arguments.begin(), glslcLineHint);
}

/// The tools that would make something of the line, for an input in a language that is theirs.
std::vector<std::pair<std::string_view, Invocation>> toolsThatTake(const Arguments& arguments) {
    const auto names = [&](std::string_view suffixes) {
        return std::ranges::any_of(arguments,
                                   [&](const std::string& word) { return isAmong(extension(word), suffixes); });
    };
    const bool namesSlang = names(".slang .slang-module");
    std::vector<std::pair<std::string_view, Invocation>> takers;
    for (const std::string_view tool : {"glslc", "glslang", "slangc", "spirv-opt"}) {
        if (tool == "slangc" ? !isWrittenFor(OtherTool::Slangc, arguments) && !names(".slang-module") : namesSlang)
            continue;
        auto invocation = readAs(tool, arguments);
        const auto isItsOwn = [&](const driver::Unit& unit) {
            const std::string& path = unit.inputs.front().path;
            const bool isModule = frontend::languageOfPath(path) == Language::Spirv;
            return path == "-" ? tool != "spirv-opt" || std::ranges::count(arguments, "-") > 0
                               : isFile(path) && isModule == (tool == "spirv-opt");
        };
        if (invocation && (invocation->jobs.empty() || anyUnit(*invocation, isItsOwn)))
            takers.emplace_back(tool, std::move(*invocation));
    }
    // glslang alone can be asked for nothing but a check, and a line that fits another tool too hardly means that.
    const auto writes = [](const driver::Unit& unit) { return !unit.outputs.empty(); };
    if (takers.size() > 1)
        std::erase_if(takers,
                      [&](const auto& taker) { return taker.first == "glslang" && !anyUnit(taker.second, writes); });
    return takers;
}

Status runWithOwnExitCodes(Invocation invocation, const Arguments& ownFlags) {
    invocation.exitCodes = Invocation{}.exitCodes;
    invocation.exitCodesOfRules.clear();
    return static_cast<Status>(runWithOwnFlags(std::move(invocation), ownFlags));
}

} // namespace

int runAsTool(std::string_view tool, std::vector<std::string> arguments) {
    int exitCode = driver::usageExitCode(tool);
    Console().print(driver::resultOf([&] {
        const MixedLine line = separateOwnFlags(expandResponseFiles(std::move(arguments)));
        exitCode = runWithOwnFlags(driver::parseDialect(tool, line.theirs), line.ours);
        return Result{};
    }));
    return exitCode;
}

std::optional<Status> runIfAnotherToolsLine(std::vector<std::string>& arguments) {
    const MixedLine line = separateOwnFlags(arguments);
    Arguments withEnvironment = flagsFromEnvironment();
    withEnvironment.insert(withEnvironment.end(), arguments.begin(), arguments.end());
    if (const CompileReading reading = readAsCompile(withEnvironment); reading.isComplete) {
        const bool hasOneOutput = std::ranges::count(line.theirs, "-o") > 0;
        auto invocation = !hasOneOutput                        ? std::nullopt
                          : needsSlangc(line.theirs, reading)  ? readAs("slangc", line.theirs)
                          : needsGlslang(line.theirs, reading) ? readAs("glslang", line.theirs)
                                                               : std::nullopt;
        if (!invocation) {
            addHints(arguments, line.theirs);
            return std::nullopt;
        }
        const auto hasLevel = [](const driver::Unit& unit) { return unit.options.level != Level::Untouched; };
        if (!anyUnit(*invocation, hasLevel)) return runWithOwnExitCodes(std::move(*invocation), line.ours);
        // The level is muster's, as on any line that `muster compile` knows.
        Arguments ownFlags{"-O1"};
        for (const std::string& word : line.theirs)
            if (word.starts_with("-O")) ownFlags.push_back(word);
        ownFlags.insert(ownFlags.end(), line.ours.begin(), line.ours.end());
        return runWithOwnExitCodes(std::move(*invocation), ownFlags);
    }

    auto takers = toolsThatTake(line.theirs);
    if (takers.empty()) return std::nullopt;
    if (takers.size() > 1)
        refuseUsage(
            fmt::format("this command line means one thing to {} and another to {}", takers[0].first, takers[1].first),
            fmt::format("say which: 'muster {} ...' or 'muster {} ...'", takers[0].first, takers[1].first));
    return runWithOwnExitCodes(std::move(takers[0].second), line.ours);
}

} // namespace muster::cli
