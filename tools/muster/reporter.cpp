#include "tools/muster/reporter.hpp"

#include "diagnostics/rules.hpp"
#include "diagnostics/stage_names.hpp"
#include "driver/baseline.hpp"
#include "driver/batch.hpp"
#include "driver/fix/apply_mends.hpp"
#include "support/files.hpp"
#include "tools/muster/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

namespace muster::cli {

Flag formatFlag(ReportFormat& format) {
    return {"--format", "FORMAT", "text (default), or json or sarif on standard output", [&](const std::string& name) {
                format = static_cast<ReportFormat>(parseChoice("--format", name, {"text", "json", "sarif"}));
            }};
}

bool Reporter::isRepeat(const Diagnostic& diagnostic) {
    if (!isFinding(diagnostic))
        return mergesErrors && !causes.insert(describe(diagnostic.location) + diagnostic.message).second;
    // The older fingerprint leaves out the constants, in which permutations differ. The severity is there so that an
    // accepted finding hides no new one.
    const std::string& cause = diagnostic.fingerprintV1.empty() ? diagnostic.fingerprint : diagnostic.fingerprintV1;
    const auto severity = static_cast<int>(diagnostic.severity);
    return !causes.insert(fmt::format("{} {} {}", cause, severity, describe(placeOfCause(diagnostic)))).second;
}

void Reporter::add(const std::string& input, driver::JobResult outcome,
                   const std::function<void(Diagnostic&)>& adjust) {
    Result& result = outcome.result;
    report.skippedInputs += outcome.isPassedOver ? 1 : 0;
    report.failedInputs += result.status > Status::Findings ? 1 : 0;
    for (size_t index = 0; index < result.verdicts.size(); ++index) {
        Verdict& verdict = result.verdicts[index];
        report.entryPoints.push_back({outcome.inputOfVerdict.empty() ? input : outcome.inputOfVerdict[index],
                                      std::string(identifierOf(verdict.stage)), std::move(verdict)});
    }
    std::vector<Diagnostic> diagnostics = std::exchange(result.diagnostics, {});
    for (size_t index = 0; index < diagnostics.size(); ++index) {
        Diagnostic& diagnostic = diagnostics[index];
        if (isRepeat(diagnostic)) continue;
        for (const driver::Mend& mend : outcome.mends)
            if (mend.diagnostic == index) report.fixes[report.diagnostics.size()] = mend.edits;
        if (adjust) adjust(diagnostic);
        const bool isOfSource = hasRule(diagnostic, RuleId::SourceError) ||
                                hasRule(diagnostic, RuleId::SourceWarning) || hasRule(diagnostic, RuleId::LinkError);
        if (format == ReportFormat::Text && !(hidesSourceMessages && isOfSource)) console.print(diagnostic);
        report.diagnostics.push_back(std::move(diagnostic));
    }
    console.print(result);
}

void Reporter::finish() const {
    console.printPassTimes();
    if (format == ReportFormat::Json) writeFile("-", renderJson(report));
    if (format == ReportFormat::Sarif) writeFile("-", renderSarif(report, MUSTER_VERSION));
}

Status runAndReport(driver::JobList list, const InputSettings& settings, Reporter& reporter, bool fixesSources) {
    using driver::Baseline;
    if (settings.writesBaseline && settings.baseline.empty())
        refuseUsage("--write-baseline has no file to write", "name it, as in --baseline baseline.json");
    std::optional<Baseline> baseline;
    if (!settings.baseline.empty())
        baseline.emplace(settings.baseline, settings.writesBaseline ? Baseline::Use::Write : Baseline::Use::Read);
    if (const auto advice = baseline ? baseline->advice() : std::nullopt) reporter.console.print(*advice);
    bool onlyChecks = true;
    for (driver::Job& job : list.jobs) {
        if (baseline) baseline->applyTo(job);
        for (const driver::Unit& unit : job.units) {
            reporter.console.addSources(unit.inputs);
            onlyChecks &= unit.goal == driver::Unit::Goal::Check || unit.goal == driver::Unit::Goal::Mend;
        }
    }
    for (const Diagnostic& refusal : list.refusals)
        reporter.add(refusal.location.file, {.result = {.status = Status::BadInput, .diagnostics = {refusal}}});
    reporter.report.skippedInputs += list.otherFiles;

    Status before = list.refusals.empty() ? Status::Ok : Status::BadInput;
    if (fixesSources) {
        driver::applyMends(list.jobs, settings.pool, [&](size_t index, driver::JobResult outcome) {
            before = std::max(before, outcome.result.status);
            reporter.console.forgetFiles();
            reporter.add(list.jobs[index].units.front().inputs.front().path, std::move(outcome));
        });
    }

    std::vector<std::string> protectedFiles = responseFiles();
    if (baseline) protectedFiles.push_back(settings.baseline);
    driver::BatchOptions options{settings.pool, protectedFiles};
    if (reporter.printsPlainText())
        options.lastWords = [&](const Diagnostic& cause, Status ending) {
            return os::LastWords::Ending{reporter.console.render(cause),
                                         reporter.exitCodes[static_cast<size_t>(ending)],
                                         reporter.console.printsToOutput()};
        };
    const auto quietUntil = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    const bool showsProgress = os::errorsGoToTerminal();
    Status status = driver::runBatch(list.jobs, options, [&](size_t index, driver::JobResult outcome) {
        const driver::Job& job = list.jobs[index];
        if (baseline) baseline->record(job, outcome.result);
        reporter.add(job.units.front().inputs.front().path, std::move(outcome));
        // Results come in order, so the next is the one that is being waited for.
        if (showsProgress && index + 1 < list.jobs.size() && std::chrono::steady_clock::now() >= quietUntil)
            reporter.console.showProgress(fmt::format("[{}/{}] {}", index + 1, list.jobs.size(),
                                                      list.jobs[index + 1].units.front().inputs.front().path));
    });
    reporter.console.showProgress("");
    const Result written = driver::resultOf([&] {
        const auto coverage = onlyChecks ? Baseline::Coverage::AllIfPlain : Baseline::Coverage::OwnPermutation;
        if (const auto note = baseline ? baseline->write(coverage) : std::nullopt) reporter.console.print(*note);
        return Result{};
    });
    reporter.console.print(written);
    reporter.finish();
    return std::max({status, written.status, before});
}

int runInvocation(driver::Invocation invocation, const InputSettings& settings) {
    writeFile("-", invocation.text);
    Reporter reporter(ReportFormat::Text, Console({}, invocation.printsMessagesToOutput ? stdout : stderr));
    reporter.hidesSourceMessages = invocation.hidesSourceMessages;
    reporter.exitCodes = invocation.exitCodes;
    const Status status = runAndReport({.jobs = std::move(invocation.jobs)}, settings, reporter);
    const auto error = std::ranges::find(reporter.report.diagnostics, Severity::Error, &Diagnostic::severity);
    for (const auto& [rule, exitCode] : invocation.exitCodesOfRules)
        if (error != reporter.report.diagnostics.end() && error->rule == rule) return exitCode;
    return invocation.exitCodes[static_cast<size_t>(status)];
}

} // namespace muster::cli
