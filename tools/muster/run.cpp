#include "tools/muster/run.hpp"

#include "diagnostics/refusal.hpp"
#include "driver/run_job.hpp"
#include "live/checker.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "support/workers/event_loop.hpp"
#include "tools/muster/command.hpp"
#include "tools/muster/console.hpp"
#include "tools/muster/inputs.hpp"
#include "tools/muster/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

namespace muster::cli {
namespace {

constexpr std::string_view serveFlag = "--layer-serve";
constexpr std::chrono::milliseconds longestSleep{100};
constexpr size_t entryPointsPerSecond = 2000; ///< How many of them the rewrites of a report may average.
constexpr int interruptedExitCode = 130;

struct RunSettings : InputSettings {
    std::vector<std::string> program;
    live::LayerSettings layer;
    std::string report;
    std::string dumpFolder;
    bool listsEntryPoints = false;
    bool quiet = false;
};

/// Checks the shaders that arrive in the folder until the program has ended, and then removes the folder.
class RunService {
public:
    RunService(const RunSettings& chosen, live::SharedFolder shared) : settings(chosen), folder(std::move(shared)) {}
    ~RunService() { folder.remove(); }
    RunService(const RunService&) = delete;
    RunService& operator=(const RunService&) = delete;

    /// Refuses whatever would fail later, while no time has been spent on the program.
    void prepare() {
        using driver::Baseline;
        if (settings.writesBaseline && settings.baseline.empty())
            refuseUsage("--write-baseline has no file to write", "name it, as in --baseline baseline.json");
        if (!settings.baseline.empty())
            baseline.emplace(settings.baseline, settings.writesBaseline ? Baseline::Use::Write : Baseline::Use::Read);
        if (baseline && !settings.report.empty() && canonicalPath(settings.report) == canonicalPath(settings.baseline))
            refuseUsage("the report would overwrite the baseline", "give each a name of its own");
        if (!settings.dumpFolder.empty()) createFolders(settings.dumpFolder);
        writeReport({.run = Report::Run{}});
        writeFile(folder.settings(), live::encode(settings.layer));
    }

    /// Returns the exit code.
    int serve(const std::function<void(EventLoop&)>& findProgram) {
        const os::BrokenPipesIgnored quietly;
        EventLoop loop;
        loop.watchFolder(folder.requests());
        findProgram(loop);
        live::Checker checker(folder,
                              {settings.options, settings.pool, settings.dumpFolder, baseline ? &*baseline : nullptr},
                              [&] { loop.wake(); });
        while (!loop.isInterrupted()) {
            const bool hasEnded = loop.ending().has_value();
            const std::vector<live::News> news = checker.advance(hasEnded);
            keepReportFresh(checker, !news.empty());
            for (const auto& [diagnostics, sources] : news) {
                console.addSources(sources);
                for (const Diagnostic& diagnostic : diagnostics) console.print(diagnostic);
            }
            if (hasEnded && checker.isIdle()) break;
            loop.wait(longestSleep);
        }
        const EventLoop::Ending ending = loop.ending().value_or(EventLoop::Ending{});
        const Status status = finish(checker, ending);
        if (checker.isIdle()) return ending.exitCode != 0 ? ending.exitCode : static_cast<int>(status);
        folder.remove();
        std::_Exit(ending.exitCode != 0 ? ending.exitCode : interruptedExitCode); // Without waiting for the workers.
    }

private:
    void writeReport(const Report& report) const {
        if (settings.report.empty()) return;
        const bool isSarif = extension(settings.report) == ".sarif" || settings.report.ends_with(".sarif.json");
        writeFile(settings.report, isSarif ? renderSarif(report, MUSTER_VERSION) : renderJson(report));
    }

    /// A program that hangs may be killed together with this process. So a finding is written at once, unless the
    /// report has grown so large that this would keep the program waiting for its answers.
    void keepReportFresh(const live::Checker& checker, bool hasNews) {
        if (settings.report.empty()) return;
        const auto now = std::chrono::steady_clock::now();
        const auto bulk = static_cast<int>(reportedEntryPoints / entryPointsPerSecond);
        const bool isDue = checker.changes() != reportedChanges && now - lastReport > std::chrono::seconds(1 + bulk);
        if (!isDue && !(hasNews && bulk == 0)) return;
        const Report report = checker.report();
        reportedChanges = checker.changes();
        reportedEntryPoints = report.entryPoints.size();
        lastReport = now;
        // A failure is told at the end, if it lasts.
        driver::resultOf([&] {
            writeReport(report);
            return Result{};
        });
    }

    Status finish(const live::Checker& checker, const EventLoop::Ending& ending) {
        const Report report = checker.report();
        const Result written = driver::resultOf([&] {
            writeReport(report);
            if (baseline) baseline->write(driver::Baseline::Coverage::OwnPermutation);
            return Result{};
        });
        console.print(written);
        if (!ending.signal.empty())
            std::fprintf(stderr, "muster: the program was ended by a signal: %s\n", ending.signal.c_str());
        if (!settings.quiet)
            std::fputs(summaryOfRun(report, settings.layer.optimizes, settings.listsEntryPoints).c_str(), stderr);
        return std::max(checker.status(), written.status);
    }

    const RunSettings& settings;
    live::SharedFolder folder;
    std::optional<driver::Baseline> baseline;
    Console console;
    size_t reportedChanges = 0;
    size_t reportedEntryPoints = 0;
    std::chrono::steady_clock::time_point lastReport;
};

void prependToVariable(const char* name, const std::string& item) {
    const std::string list = os::environmentVariable(name);
    os::setEnvironmentVariable(name, list.empty() ? item : item + os::conventions.searchPathSeparator + list);
}

void turnLayerOn(const live::SharedFolder& folder) {
    // On Windows, the loader can't list a folder whose name is outside the program's code page, so it is given the
    // file. It then finds the layer from there only if the path has backslashes.
    std::string manifest =
        joinPath(folderOf(folderOf(os::ownPath())), "share/vulkan/explicit_layer.d/VkLayer_muster_check.json");
    if (os::conventions.hasDrives) std::ranges::replace(manifest, '/', '\\');
    if (!isFile(manifest))
        throw Refusal(RuleId::MissingLibrary, "the Vulkan layer is missing",
                      "install muster again, or build it with MUSTER_WITH_LAYER", {.file = manifest});
    // The loader ignores VK_ADD_LAYER_PATH if VK_LAYER_PATH is set.
    prependToVariable(os::environmentVariable("VK_LAYER_PATH").empty() ? "VK_ADD_LAYER_PATH" : "VK_LAYER_PATH",
                      manifest);
    // The first is nearest to the application, so a validation layer sees what --optimize hands to the driver.
    prependToVariable("VK_INSTANCE_LAYERS", live::layerName);
    os::setEnvironmentVariable(live::folderVariable, folder.path);
}

Status runUnderLayer(const RunSettings& settings) {
    if (settings.program.empty()) refuseUsage("there is no program to run", "name it, as in: muster run -- ./game");
    const live::SharedFolder folder = live::SharedFolder::create();
    RunService service(settings, folder);
    turnLayerOn(folder);
    service.prepare();
    // The program's own exit code passes through as it is.
    return static_cast<Status>(service.serve([&](EventLoop& loop) { loop.startProgram(settings.program); }));
}

Command commandFor(const std::shared_ptr<RunSettings>& settings) {
    settings->options.checks = Checks::All;
    settings->pool.timeoutSeconds = 60;
    const auto setReport = [settings](const std::string& path) {
        if (extension(path) != ".json" && extension(path) != ".sarif")
            refuseUsage(fmt::format("--report cannot be '{}'", path), "name a file that ends in .json or .sarif");
        settings->report = path;
    };
    const auto setWarnings = [settings](const std::string& word) {
        settings->options.warningsAsErrors = parseChoice("-W", word, {"error"}) == 0;
    };
    Command command{
        .name = "run",
        .summary = "Run a Vulkan application, and check the shaders of each pipeline that it makes",
        .examples = "muster run -- ./game --level 3\nmuster run --report muster.sarif --dump shaders -- ./game\n"
                    "muster run --optimize -- ./game",
        .operands = {"program", "-- PROGRAM [ARGUMENT...]",
                     "If the program fails, its exit code passes through. If it succeeds, the exit code is muster's.",
                     appendTo(settings->program)},
        .flags = {{"--optimize", "", "Hand the driver muster's optimized module in place of each shader",
                   setTo(settings->layer.optimizes, true)},
                  {"--report", "FILE", "Keep the findings so far in this .json or .sarif file", setReport},
                  {"--dump", "FOLDER", "Write each module there, beside the flags that repeat its check",
                   storeIn(settings->dumpFolder)},
                  {"--wait", "", "Hold each pipeline until it is checked, so that its findings come within that call",
                   setTo(settings->layer.waits, true)},
                  {"--baseline", "FILE", "Accept the findings in this file", storeIn(settings->baseline)},
                  {"--write-baseline", "", "Add all findings to the baseline", setTo(settings->writesBaseline, true)},
                  {"-W", "error", "With -Werror, warnings fail too", setWarnings},
                  {"--verbose", "", "List each entry point's verdicts, assumptions and unproved accesses",
                   setTo(settings->listsEntryPoints, true)},
                  {"-q,--quiet", "", "Print no summary", setTo(settings->quiet, true)}},
        .run = [settings] { return runUnderLayer(*settings); }};
    Command ofCheck;
    addInputFlags(ofCheck, *settings);
    for (Flag& flag : ofCheck.flags)
        if (std::ranges::count(split("--check --strict --disable -j,--jobs --timeout", ' '), flag.names) != 0)
            command.flags.push_back(std::move(flag));
    return command;
}

} // namespace

Command runCommand() { return commandFor(std::make_shared<RunSettings>()); }

std::optional<int> runIfForLayer(const std::vector<std::string>& words) {
    if (words.size() == 2 && words[1] == live::shaderWorkerFlag) live::serveShaderTasks();
    if (words.size() != 3 || (words[1] != live::startFlag && words[1] != serveFlag)) return std::nullopt;
    const auto settings = std::make_shared<RunSettings>();
    if (!parseArguments(commandFor(settings), flagsFromLayerSettings())) return 0;
    const live::SharedFolder folder{words[2]};
    if (!isFolder(folder.requests()) || !fileName(folder.path).starts_with(live::SharedFolder::prefix))
        refuseUsage(words[1] + " is for the Vulkan layer alone", "use 'muster run'");
    RunService service(*settings, folder);
    service.prepare();
    if (words[1] == serveFlag) return service.serve([](EventLoop& loop) { loop.followInput(); });
    // The application waits for this process. The one that stays is not its child, so it never has to reap that one.
    startDetached(std::vector<std::string>{os::ownPath(), std::string(serveFlag), folder.path});
    std::_Exit(0); // The folder is that one's now.
}

} // namespace muster::cli
