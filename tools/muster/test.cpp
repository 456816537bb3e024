#include "device/junit.hpp"
#include "device/suite.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "tools/muster/compile.hpp"
#include "tools/muster/console.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

namespace muster::cli {
namespace {

using device::Outcome;
using device::TestResult;

struct TestSettings {
    std::vector<std::string> paths;
    device::SuiteOptions suite{.pool = {.timeoutSeconds = 60}, .pictureFolder = "muster-failures"};
    ModuleSettings shaders;
    std::vector<std::string> filters;
    size_t shard = 1;
    size_t shardCount = 1;
    bool requireAll = false;
    std::string junitPath;
};

/// Whether the pattern occurs in the path; a * stands for any text.
bool passesFilter(std::string_view path, std::string_view pattern) {
    for (const std::string_view piece : split(pattern, '*')) {
        const size_t at = path.find(piece);
        if (at == path.npos) return false;
        path.remove_prefix(at + piece.size());
    }
    return true;
}

std::vector<std::string> selectScripts(const TestSettings& settings) {
    if (settings.paths.empty()) refuseUsage("no scripts", "name an .amber file or a folder");
    std::vector<std::string> scripts;
    for (const std::string& operand : settings.paths) {
        const auto found = expandFolders({&operand, 1}, [](const auto& path) { return extension(path) == ".amber"; });
        if (found.empty())
            throw Refusal(RuleId::Usage, "this folder holds no scripts", "name files that don't end in .amber",
                          {operand});
        scripts.insert(scripts.end(), found.begin(), found.end());
    }
    const auto& filters = settings.filters;
    std::erase_if(scripts, [&](const std::string& path) {
        return !filters.empty() &&
               std::none_of(filters.begin(), filters.end(), [&](const auto& each) { return passesFilter(path, each); });
    });
    if (scripts.empty()) refuseUsage("--filter leaves no scripts", "give a part of a script's path");
    std::vector<std::string> shard;
    for (size_t index = settings.shard - 1; index < scripts.size(); index += settings.shardCount)
        shard.push_back(scripts[index]);
    return shard;
}

Status statusOf(Outcome::Kind kind) {
    switch (kind) {
    case Outcome::Kind::Passed:
    case Outcome::Kind::Skipped: return Status::Ok;
    case Outcome::Kind::BadScript: return Status::BadInput;
    case Outcome::Kind::InternalError: return Status::InternalError;
    default: return Status::Findings;
    }
}

/// Prints a line for each test and the summary. A terminal also gets a progress line.
class TestReport {
public:
    TestReport(std::FILE* stream, size_t tests, std::span<const Source> inMemory)
        : lines(stream), total(tests), console(inMemory) {
        showProgress();
    }

    void add(TestResult result) {
        console.showProgress("");
        const Outcome& outcome = result.outcome;
        const Status status = statusOf(outcome.kind);
        worst = std::max(worst, status);
        if (outcome.kind == Outcome::Kind::Skipped) {
            ++skipped;
            fmt::print(lines, "SKIP {}: {}\n", result.path, outcome.diagnostics.back().message);
        } else if (status != Status::Ok) {
            ++failed;
            fmt::print(lines, "{} {}{}{}\n", status == Status::Findings ? "FAIL" : "ERROR", result.path,
                       outcome.failingSizes.empty() ? "" : ": at subgroup sizes ",
                       fmt::join(outcome.failingSizes, ", "));
        } else {
            fmt::print(lines, "PASS {}\n", result.path);
        }
        for (const auto& [line, nanoseconds] : outcome.timings)
            fmt::print(lines, "TIME {}:{}: {:.3f} ms\n", result.path, line, nanoseconds / 1e6);
        std::fflush(lines);
        if (outcome.kind != Outcome::Kind::Skipped) console.print(Result{.diagnostics = outcome.diagnostics});
        results.push_back(std::move(result));
        showProgress();
    }

    void finish() {
        console.showProgress("");
        fmt::print(lines, "{}\n", counts());
    }

    std::vector<TestResult> results;
    Status worst = Status::Ok;

private:
    std::string counts() const {
        return fmt::format("{} passed, {} failed, {} skipped", results.size() - failed - skipped, failed, skipped);
    }
    void showProgress() {
        if (os::errorsGoToTerminal()) console.showProgress(fmt::format("[{}/{}] {}", results.size(), total, counts()));
    }

    std::FILE* lines;
    size_t total;
    size_t failed = 0;
    size_t skipped = 0;
    Console console;
};

Status runTests(TestSettings& settings) {
    settings.suite.run.compile = settings.shaders.options;
    std::vector<Source> piped;
    if (const auto dash = std::find(settings.paths.begin(), settings.paths.end(), "-"); dash != settings.paths.end()) {
        settings.suite.inMemory = piped.emplace_back(sourceAt("-", settings.shaders));
        *dash = piped[0].path;
    }
    const std::vector<std::string> scripts = selectScripts(settings);
    // Which files the scripts read is known only once they run.
    if (const auto old = readFileIfPresent(settings.junitPath); old && !old->empty() && !asUtf8(*old).starts_with('<'))
        refuseUsage(fmt::format("the report would replace '{}', which is no report", settings.junitPath),
                    "give --junit a file of its own, such as results.xml");
    const device::DeviceInfo info = device::probeDevice(settings.suite.run.device, settings.suite.pool);
    std::FILE* lines = settings.junitPath == "-" ? stderr : stdout;
    fmt::print(lines, "device: {}, driver {}\n", info.name, info.driver);
    std::fflush(lines);
    TestReport report(lines, scripts.size(), piped);
    device::runSuite(scripts, settings.suite, [&](TestResult result) {
        if (settings.requireAll && result.outcome.kind == Outcome::Kind::Skipped) {
            result.outcome.kind = Outcome::Kind::Failed;
            result.outcome.diagnostics.back().severity = Severity::Error;
            result.outcome.diagnostics.back().fix = "use another device, or leave out --require-all";
        }
        report.add(std::move(result));
    });
    report.finish();
    if (!settings.junitPath.empty()) writeFile(settings.junitPath, device::junitReport(report.results, info));
    return report.worst;
}

std::vector<uint32_t> parseSubgroupSizes(const std::string& value) {
    if (value == "all") return {4, 8, 16, 32, 64, 128};
    for (uint32_t size = 1; size <= 128; size *= 2)
        if (value == std::to_string(size)) return {size};
    refuseUsage(fmt::format("--subgroup-size cannot be '{}'", value), "give a power of two up to 128, or all");
}

void setShard(TestSettings& settings, const std::string& value) {
    const auto parts = split(value, '/');
    if (parts.size() != 2) refuseUsage(fmt::format("--shard cannot be '{}'", value), "give I/N, such as 1/4");
    settings.shardCount = parseCount("the N of --shard", std::string(parts[1]), 1);
    settings.shard = parseCount("the I of --shard", std::string(parts[0]), 1, settings.shardCount);
}

} // namespace

Command testCommand() {
    using Value = const std::string&;
    const auto settings = std::make_shared<TestSettings>();
    device::SuiteOptions& suite = settings->suite;
    Options& options = settings->shaders.options;
    Command command{
        .name = "test",
        .summary = "Run AmberScript tests on a Vulkan device, or on muster's reference device",
        .examples =
            "muster test blur.amber\nmuster test tests -O --validation --junit results.xml\n"
            "muster test tests --compare --device lavapipe\nmuster test tests --device reference --subgroup-size all",
        .operands = {"scripts", "SCRIPT...",
                     "A script is an AmberScript file, a folder of .amber files, or - for standard input.",
                     appendTo(settings->paths)},
        .flags = {{"--device", "DEVICE",
                   "An index or a part of a name from 'muster devices', or reference (default: the best)",
                   storeIn(suite.run.device.selector)},
                  {"--subgroup-size", "N|all",
                   "Run at this subgroup size, or at each from 4 to 128 that the device has",
                   [&run = suite.run](Value value) { run.subgroupSizes = parseSubgroupSizes(value); }},
                  {"--max-steps", "N", "Steps that the reference device allows a workgroup (default: 4294967296)",
                   [&chosen = suite.run.device](Value value) {
                       chosen.maxSteps = parseCount("--max-steps", value, 1, INT64_MAX);
                   }},
                  {"--validation", "", "Run under the Khronos validation layers, and fail on their errors",
                   setTo(suite.run.device.validation, true)},
                  {"--require-all", "", "Fail a script that the device lacks something for",
                   setTo(settings->requireAll, true)},
                  {"--untouched", "", "Run the shaders as the front end gives them",
                   setTo(options.level, Level::Untouched)},
                  {"--compare", "", "Run untouched and at each level, compare the buffers, and name the culprit",
                   setTo(suite.compare, true)},
                  {"--pipeline", "", "Check and optimize the stages of each graphics pipeline together",
                   setTo(suite.run.joinsStages, true)},
                  {"--filter", "TEXT", "Run only the scripts whose paths contain this; * matches any text",
                   appendTo(settings->filters)},
                  {"--shard", "I/N", "Run only the I-th of N equal parts, counting from 1",
                   [&all = *settings](Value value) { setShard(all, value); }},
                  {std::string(device::workerFlag), "", "Be one of the worker processes that the command starts",
                   [](Value) { device::serveScripts(); }},
                  {"--junit", "FILE", "Write a JUnit XML report", storeIn(settings->junitPath)},
                  {"--pictures", "FOLDER", "Where the PNGs of wrong images go (default: muster-failures)",
                   storeIn(suite.pictureFolder)}},
        .run = [settings] { return runTests(*settings); }};
    Command compile;
    addModuleFlags(compile, settings->shaders);
    for (const Flag& flag : compile.flags)
        for (const char* shared :
             {"-O", "--no-check", "--instrument", "-g", "-D", "-I", "--target-env", "--link", "--no-validate"})
            if (flag.names == shared) command.flags.push_back(flag);
    addPoolFlags(command, suite.pool);
    return command;
}

} // namespace muster::cli
