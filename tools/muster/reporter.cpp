#include "tools/muster/reporter.hpp"

#include "diagnostics/stage_names.hpp"
#include "support/files.hpp"

#include <utility>

namespace muster::cli {

Flag formatFlag(ReportFormat& format) {
    return {"--format", "FORMAT", "text (default), or json or sarif on standard output", [&](const std::string& name) {
                format = static_cast<ReportFormat>(parseChoice("--format", name, {"text", "json", "sarif"}));
            }};
}

void Reporter::add(const std::string& input, Result result) {
    gathered.failedInputs += result.status > Status::Findings ? 1 : 0;
    for (Verdict& verdict : result.verdicts)
        gathered.entryPoints.push_back({input, std::string(identifierOf(verdict.stage)), std::move(verdict)});
    for (Diagnostic& diagnostic : std::exchange(result.diagnostics, {})) {
        if (console.isRepeat(diagnostic)) continue;
        if (format == ReportFormat::Text) console.print(diagnostic);
        gathered.diagnostics.push_back(std::move(diagnostic));
    }
    console.print(result);
}

void Reporter::finish() const {
    console.printPassTimes();
    if (format == ReportFormat::Json) writeFile("-", renderJson(gathered));
    if (format == ReportFormat::Sarif) writeFile("-", renderSarif(gathered, MUSTER_VERSION));
}

} // namespace muster::cli
