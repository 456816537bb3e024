#pragma once

#include "diagnostics/report.hpp"
#include "driver/plan_jobs.hpp"
#include "driver/run_job.hpp"
#include "tools/muster/command.hpp"
#include "tools/muster/console.hpp"
#include "tools/muster/inputs.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <utility>

namespace muster::cli {

enum class ReportFormat : uint8_t { Text, Json, Sarif };
Flag formatFlag(ReportFormat& format);

/// Gathers a batch's results. Text is printed as it comes; JSON and SARIF go to standard output at the end.
class Reporter {
public:
    explicit Reporter(ReportFormat chosen, Console output = Console()) : console(std::move(output)), format(chosen) {}

    /// A finding that an earlier input had too, as another permutation may, is left out. `adjust` gets the others.
    void add(const std::string& input, driver::JobResult outcome, const std::function<void(Diagnostic&)>& adjust = {});
    void finish() const;
    bool printsPlainText() const { return format == ReportFormat::Text; }

    Console console;
    Report report;
    bool mergesErrors = false; ///< Treat what isn't a finding likewise.
    bool hidesSourceMessages = false;
    std::array<int, 4> exitCodes{0, 1, 2, 3}; ///< For each `Status`.

private:
    bool isRepeat(const Diagnostic& diagnostic);

    ReportFormat format;
    std::set<std::string> causes;
};

/// Runs the jobs with the settings' baseline, and reports them. Returns the worst status. With `fixesSources`, races
/// are mended first, and the report is of what is left.
Status runAndReport(driver::JobList list, const InputSettings& settings, Reporter& reporter, bool fixesSources = false);

/// Likewise for another tool's command line. Only the settings' pool and baseline count. Returns the exit code.
int runInvocation(driver::Invocation invocation, const InputSettings& settings);

} // namespace muster::cli
