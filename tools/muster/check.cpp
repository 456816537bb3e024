#include "diagnostics/baseline.hpp"
#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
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

/// --write-baseline is a switch, so that it can never take a shader for its file. It writes the file of --baseline,
/// or the one operand that is no input.
std::string baselineToWrite(CheckSettings& settings) {
    const auto isBaseline = [&](const std::string& path) {
        const bool couldBeInput =
            path == "-" || isFolder(path) || frontend::languageOfPath(path) != Language::ByExtension;
        return !couldBeInput && (settings.prototype.language == Language::ByExtension || extension(path) == ".json");
    };
    std::string path = settings.baseline;
    if (const auto operand = std::find_if(settings.paths.begin(), settings.paths.end(), isBaseline);
        operand != settings.paths.end() && (path.empty() || extension(*operand) == ".json")) {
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
        // A folder holds the modules and headers of its shaders too.
        const auto isNoShader = [](const Diagnostic& each) { return each.rule == "no-entry-point"; };
        const bool isFromFolder = !source.contents && !named.contains(source.path);
        if (isFromFolder && std::any_of(result.diagnostics.begin(), result.diagnostics.end(), isNoShader))
            return Result();
        for (Diagnostic& diagnostic : result.diagnostics)
            if (settings.writesBaseline && isFinding(diagnostic)) diagnostic.severity = Severity::Note;
        if (settings.writesBaseline && result.status == Status::Findings) result.status = Status::Ok;
        return result;
    };
    Reporter reporter(settings.format, sources);
    const Status status =
        runForEach(sources, settings.options, settings.pool, checkOne,
                   [&](size_t job, Result result) { reporter.add(sources[job].path, std::move(result)); });
    reporter.finish();
    if (settings.format == ReportFormat::Text && !settings.quiet)
        printSummary(reporter.report(), settings.listsEntryPoints);
    if (settings.writesBaseline && status != Status::Ok)
        Console().print(
            Diagnostic{.rule = "usage",
                       .location = {.file = written},
                       .message = "the baseline was not written, since it would lack the inputs that failed",
                       .fix = "correct those inputs, or leave them out"});
    else if (settings.writesBaseline)
        writeFile(written, renderBaseline(written, reporter.report().diagnostics));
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
                               "Write all findings to the baseline, which may also be named after this flag",
                               setTo(settings->writesBaseline, true)},
                              {"--verbose", "", "List each entry point's verdict and assumptions",
                               setTo(settings->listsEntryPoints, true)},
                              {"-q,--quiet", "", "Print no summary", setTo(settings->quiet, true)}},
                    .run = [settings] { return runCheck(*settings); }};
    addInputFlags(command, *settings);
    return command;
}

} // namespace muster::cli
