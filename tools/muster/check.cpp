#include "diagnostics/baseline.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "tools/muster/batch.hpp"
#include "tools/muster/inputs.hpp"
#include "tools/muster/reporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

namespace muster::cli {
namespace {

struct CheckSettings : InputSettings {
    ReportFormat format = ReportFormat::Text;
    std::string baseline;
    bool writesBaseline = false;
    bool listsEntryPoints = false;
    bool quiet = false;
};

/// --write-baseline is a switch, so that it can never take a shader for its file. It writes the operand that ends in
/// .json, or else the file of --baseline.
std::string baselineToWrite(CheckSettings& settings) {
    std::string path = settings.baseline;
    const auto isJson = [](const std::string& operand) { return extension(operand) == ".json"; };
    if (const auto operand = std::find_if(settings.paths.begin(), settings.paths.end(), isJson);
        operand != settings.paths.end()) {
        path = *operand;
        settings.paths.erase(operand);
    }
    if (path.empty())
        refuseUsage("--write-baseline has no file to write", "name it, as in --write-baseline baseline.json");
    // Anything but a baseline is refused rather than overwritten.
    if (const auto old = readFileIfPresent(path); old && !old->empty()) parseBaseline(path, *old);
    return path;
}

std::string counted(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void printSummary(const Report& report, bool listsEntryPoints) {
    std::string text;
    std::map<std::string, size_t> assumptions;
    size_t withBarriers = 0;
    for (const auto& [input, stage, verdict] : report.entryPoints) {
        withBarriers += verdict.barriers != 0 ? 1 : 0;
        const char* names[] = {"proved", "proved under assumptions", "findings"};
        if (listsEntryPoints)
            text += fmt::format("{}: {} ({}, {}): {}\n", input, verdict.entryPoint, stage,
                                counted(verdict.barriers, "barrier"), names[static_cast<size_t>(verdict.kind)]);
        if (verdict.kind != Verdict::Kind::ProvedUnderAssumptions) continue;
        for (const std::string& assumption : verdict.assumptions) {
            if (listsEntryPoints)
                text += fmt::format("  assuming that {}\n", assumption);
            else
                ++assumptions[assumption];
        }
    }
    text += fmt::format("{} ({} with barriers): {} proved, {} proved under assumptions, {} with findings\n",
                        counted(report.entryPoints.size(), "entry point"), withBarriers,
                        report.count(Verdict::Kind::Proved), report.count(Verdict::Kind::ProvedUnderAssumptions),
                        report.count(Verdict::Kind::Findings));
    for (const auto& [assumption, count] : assumptions)
        text += fmt::format("  {} assuming that {}\n", count, assumption);
    if (const auto accepted = std::count_if(report.diagnostics.begin(), report.diagnostics.end(), isAccepted))
        text += fmt::format("{} accepted by the baseline\n", counted(static_cast<size_t>(accepted), "finding"));
    if (report.failedInputs != 0) text += counted(report.failedInputs, "input") + " could not be checked\n";
    writeFile("-", printable(text));
}

Status runCheck(CheckSettings& settings) {
    const std::string written = settings.writesBaseline ? baselineToWrite(settings) : "";
    if (!settings.baseline.empty() && !settings.writesBaseline)
        settings.options.acceptedFindings = parseBaseline(settings.baseline, readFile(settings.baseline));
    const std::vector<Source> sources = collectSources(settings);
    const std::set<std::string> named(settings.paths.begin(), settings.paths.end());
    const auto checkOne = [&](size_t job) {
        const Source& source = sources[job];
        Result result = check(source, settings.options);
        const bool isFromFolder = !source.contents && !named.contains(source.path);
        if (isFromFolder && lacksEntryPoint(result)) return passOver(source.path);
        for (Diagnostic& diagnostic : result.diagnostics)
            if (settings.writesBaseline && isFinding(diagnostic)) diagnostic.severity = Severity::Note;
        if (settings.writesBaseline && result.status == Status::Findings) result.status = Status::Ok;
        return result;
    };
    Reporter reporter(settings.format, sources);
    std::set<std::string> filesRead;
    const Status status =
        runForEach(sources, settings.options, settings.pool, checkOne, [&](size_t job, Result result) {
            if (settings.writesBaseline)
                for (const std::string& path : result.dependencies) filesRead.insert(canonicalPath(path));
            reporter.add(sources[job].path, std::move(result));
        });
    reporter.finish();
    if (settings.format == ReportFormat::Text && !settings.quiet)
        printSummary(reporter.report(), settings.listsEntryPoints);
    // With macros, this run saw only one permutation of what it read.
    const auto mayStillApply = [&](const std::string& file) {
        return isFile(file) && (!settings.options.frontEnd.defines.empty() || !filesRead.contains(canonicalPath(file)));
    };
    if (settings.writesBaseline && status != Status::Ok)
        Console().print(
            Diagnostic{.rule = "usage",
                       .location = {.file = written},
                       .message = "the baseline was not written, since it would lack the inputs that failed",
                       .fix = "correct those inputs, or leave them out"});
    else if (settings.writesBaseline)
        writeFile(written, renderBaseline(written, reporter.report().diagnostics, mayStillApply));
    return status;
}

} // namespace

Command checkCommand() {
    const auto settings = std::make_shared<CheckSettings>();
    Command command{.name = "check",
                    .summary = "Check that every invocation reaches every barrier",
                    .examples = "muster check blur.comp\n"
                                "muster check build/spv --assume-spec 0=64 --format sarif > muster.sarif\n"
                                "muster check shaders --baseline baseline.json --write-baseline",
                    .flags = {formatFlag(settings->format),
                              {"--baseline", "FILE", "Accept the findings in this file", storeIn(settings->baseline)},
                              {"--write-baseline", "",
                               "Write all findings to the baseline, or to a .json file that is named after this flag",
                               setTo(settings->writesBaseline, true)},
                              {"--verbose", "", "List each entry point's verdict and assumptions",
                               setTo(settings->listsEntryPoints, true)},
                              {"-q,--quiet", "", "Print no summary", setTo(settings->quiet, true)}},
                    .run = [settings] { return runCheck(*settings); }};
    addInputFlags(command, *settings);
    return command;
}

} // namespace muster::cli
