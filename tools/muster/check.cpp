#include "support/files.hpp"
#include "tools/muster/inputs.hpp"
#include "tools/muster/reporter.hpp"
#include "tools/muster/summary.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace muster::cli {
namespace {

struct CheckSettings : InputSettings {
    ReportFormat format = ReportFormat::Text;
    bool listsEntryPoints = false;
    bool fixes = false;
    bool quiet = false;
};

/// --write-baseline is a switch, so that it can never take a shader for its file. It writes the operand that ends in
/// .json, or else the file of --baseline.
void findBaselineToWrite(CheckSettings& settings) {
    const auto operand = std::ranges::find(settings.paths, ".json", extension);
    if (operand == settings.paths.end()) return;
    settings.baseline = *operand;
    settings.paths.erase(operand);
}

driver::JobList checkOfPipeline(const CheckSettings& settings) {
    if (settings.fixes) refuseUsage("--fix and --pipeline exclude each other", "fix the stages without --pipeline");
    driver::JobList list;
    list.jobs.push_back(
        {.units = {{.inputs = driver::shadersOf(operandsOf(settings), settings.options, list.otherFiles),
                    .options = settings.options,
                    .goal = driver::Unit::Goal::Check,
                    .pipeline = PipelineModules::OnePerInput}}});
    return list;
}

Status runCheck(CheckSettings& settings) {
    if (settings.writesBaseline && settings.fixes)
        refuseUsage("--fix and --write-baseline exclude each other", "fix first, and then accept what is left");
    if (settings.writesBaseline) findBaselineToWrite(settings);
    Reporter reporter(settings.format);
    driver::JobList list =
        settings.isPipeline ? checkOfPipeline(settings) : driver::checkJobs(operandsOf(settings), settings.options);
    if (settings.format == ReportFormat::Sarif && !settings.fixes && !settings.isPipeline)
        for (driver::Job& job : list.jobs) job.units.front().goal = driver::Unit::Goal::Mend;
    const Status status = runAndReport(std::move(list), settings, reporter, settings.fixes);
    if (settings.format == ReportFormat::Text && !settings.quiet)
        writeFile("-", summaryOf(reporter.report, settings.listsEntryPoints));
    return status;
}

} // namespace

Command checkCommand() {
    const auto settings = std::make_shared<CheckSettings>();
    settings->options.checks = Checks::All;
    Command command{.name = "check",
                    .summary = "Find races, barriers that some invocations miss, and other faults",
                    .examples = "muster check blur.comp\nmuster check shaders --fix\n"
                                "muster check build/spv --assume-spec 0=64 --format sarif > muster.sarif\n"
                                "muster check shaders --baseline baseline.json --write-baseline",
                    .flags = {formatFlag(settings->format),
                              {"--baseline", "FILE", "Accept the findings in this file", storeIn(settings->baseline)},
                              {"--write-baseline", "",
                               "Write all findings to the baseline, or to a .json file that is named after this flag",
                               setTo(settings->writesBaseline, true)},
                              {"--fix", "", "Insert into the sources the barriers that are verified to end their races",
                               setTo(settings->fixes, true)},
                              pipelineFlag(*settings),
                              {"--verbose", "", "List each entry point's verdicts, assumptions and unproved accesses",
                               setTo(settings->listsEntryPoints, true)},
                              {"-q,--quiet", "", "Print no summary", setTo(settings->quiet, true)}},
                    .run = [settings] { return runCheck(*settings); }};
    addInputFlags(command, *settings);
    return command;
}

} // namespace muster::cli
