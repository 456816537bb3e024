#include "live/checks.hpp"

#include "diagnostics/stage_names.hpp"
#include "diagnostics/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace muster::live {
namespace {

/// Without the module's name, which an application may vary.
std::string placeInModule(const Location& place) {
    return place.line != 0 ? describe(place) : fmt::format("{} {}", place.function, place.wordOffset);
}

Note noteOnPipeline(const Check& check, const std::vector<SpecValue>& values) {
    constexpr size_t mostNames = 3;
    std::string text = fmt::format("in the {} shader", identifierOf(static_cast<Stage>(check.shader.stage)));
    size_t count = 0;
    for (const std::string& name : check.names)
        if (++count <= mostNames) text += fmt::format("{} '{}'", count == 1 ? " of" : ",", name);
    if (count > mostNames) text += fmt::format(" and {} more", count - mostNames);
    if (!values.empty()) text += ", with the specialization constants";
    for (const auto& [id, value] : values) text += fmt::format(" {}={}", id, value);
    if (const std::vector<uint32_t>& sizes = check.shader.subgroupSizes; !sizes.empty())
        text += fmt::format(", in subgroups of {}", fmt::join(sizes, " or "));
    return {.location = {.file = check.input}, .message = text};
}

} // namespace

std::vector<Diagnostic> Causes::newIn(const Check& check) {
    std::vector<Diagnostic> news;
    if (!check.outcome) return news;
    for (const Diagnostic& diagnostic : check.outcome->result.diagnostics) {
        // The severity is there so that an accepted finding hides no new one.
        const std::string kind = fmt::format("{} {}", diagnostic.rule, static_cast<int>(diagnostic.severity));
        const Location& cause = placeOfCause(diagnostic);
        // Within a module, a cause is the same instructions, whatever the constants. Between modules, only lines show
        // that two were made from one source.
        const std::string places = placeInModule(diagnostic.location) + " " + placeInModule(cause);
        bool isNew = known.insert(fmt::format("{} {} {}", kind, check.shader.module, places)).second;
        if (isFinding(diagnostic) && cause.line != 0) {
            const std::string& print =
                diagnostic.fingerprintV1.empty() ? diagnostic.fingerprint : diagnostic.fingerprintV1;
            isNew &= known.insert(fmt::format("{} {} {}", kind, print, describe(cause))).second;
        }
        if (isNew) news.emplace_back(diagnostic).notes.push_back(noteOnPipeline(check, check.outcome->specValues));
    }
    return news;
}

Report reportOf(const std::deque<Check>& checks) {
    Report report;
    Causes causes;
    for (const Check& check : checks) {
        if (!check.outcome) continue;
        const Result& result = check.outcome->result;
        report.failedInputs += result.status > Status::Findings ? 1 : 0;
        for (const Verdict& verdict : result.verdicts)
            report.entryPoints.push_back({check.input, std::string(identifierOf(verdict.stage)), verdict,
                                          Report::Use{check.shader.module,
                                                      {check.names.begin(), check.names.end()},
                                                      check.outcome->specValues,
                                                      check.shader.subgroupSizes}});
        for (Diagnostic& diagnostic : causes.newIn(check)) report.diagnostics.push_back(std::move(diagnostic));
    }
    return report;
}

} // namespace muster::live
