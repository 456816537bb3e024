#include "diagnostics/policy.hpp"

#include "diagnostics/allow_comments.hpp"
#include "diagnostics/rules.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

namespace muster {
namespace {

/// A module may name sources that aren't at hand. Then it is enough that one path ends with the other.
bool mayNameSameFile(const std::string& a, const std::string& b) {
    if (isFile(a) && isFile(b)) return canonicalPath(a) == canonicalPath(b);
    const auto namesIn = [](std::string_view path) {
        std::vector<std::string_view> names;
        for (const std::string_view name : split(path, '/')) {
            if (name == ".." && !names.empty()) names.pop_back();
            if (!name.empty() && name != "." && name != "..") names.push_back(name);
        }
        return names;
    };
    const std::string first = withSlashes(a);
    const std::string second = withSlashes(b);
    const auto x = namesIn(first);
    const auto y = namesIn(second);
    return std::equal(x.rbegin(), x.rbegin() + std::min(std::ssize(x), std::ssize(y)), y.rbegin());
}

/// An entry is a fingerprint, and may go on with a space and the file that the cause must be in.
bool isListed(const Diagnostic& finding, const std::vector<std::string>& entries) {
    const auto has = [&](std::string_view fingerprint) {
        return !fingerprint.empty() && std::any_of(entries.begin(), entries.end(), [&](std::string_view entry) {
            const size_t space = entry.find(' ');
            return entry.substr(0, space) == fingerprint &&
                   (space == std::string_view::npos ||
                    mayNameSameFile(std::string(entry.substr(space + 1)), validUtf8(placeOfCause(finding).file)));
        });
    };
    const std::span<const std::string> parts = identityOf(finding);
    return has(everyFinding) || has(finding.fingerprint) || has(finding.fingerprintV1) ||
           std::all_of(parts.begin(), parts.end(), has);
}

bool concerns(const Diagnostic& finding, size_t entryPoint) {
    const std::vector<uint32_t>& listed = finding.entryPoints;
    return listed.empty() || std::find(listed.begin(), listed.end(), entryPoint) != listed.end();
}

/// Entry points that share code share its unproved pairs, which are reported once.
void reportUnproved(Result& result) {
    std::vector<Diagnostic> errors;
    for (uint32_t index = 0; index < result.verdicts.size(); ++index) {
        const Verdict& verdict = result.verdicts[index];
        if (verdict.sharedMemory != Verdict::SharedMemory::Unproved) continue;
        std::vector<Diagnostic> pairs = verdict.unproved;
        if (pairs.empty())
            pairs.push_back(diagnose(RuleId::Unproved, "shared memory is not proved to be free of races",
                                     "mend the warnings about it, or leave out --strict",
                                     {.function = verdict.entryPoint}));
        for (Diagnostic& pair : pairs) {
            if (pair.fingerprint.empty())
                pair.fingerprint = contentHash(fmt::format("unproved {}", verdict.entryPoint)).substr(0, 16);
            pair.severity = Severity::Error;
            pair.entryPoints.clear();
            auto known = std::find_if(errors.begin(), errors.end(), [&](const Diagnostic& each) {
                return each.fingerprint == pair.fingerprint && each.location.line == pair.location.line;
            });
            if (known == errors.end()) known = errors.insert(known, std::move(pair));
            known->entryPoints.push_back(index);
        }
    }
    result.diagnostics.insert(result.diagnostics.end(), errors.begin(), errors.end());
}

void dropDisabledRules(const std::vector<std::string>& disabled, Result& result) {
    const size_t dropped = std::erase_if(result.diagnostics, [&](const Diagnostic& each) {
        return (isFinding(each) || each.severity != Severity::Error) &&
               std::find(disabled.begin(), disabled.end(), each.rule) != disabled.end();
    });
    // A race that nobody wants to hear of is no finding, but it leaves no proof either.
    for (size_t index = 0; dropped != 0 && index < result.verdicts.size(); ++index) {
        const auto isMemoryError = [&](const Diagnostic& each) {
            return each.severity == Severity::Error && concerns(each, index) &&
                   (hasRule(each, RuleId::DataRace) || hasRule(each, RuleId::OutOfBounds) ||
                    hasRule(each, RuleId::UninitializedRead));
        };
        Verdict::SharedMemory& memory = result.verdicts[index].sharedMemory;
        if (memory == Verdict::SharedMemory::Findings &&
            std::none_of(result.diagnostics.begin(), result.diagnostics.end(), isMemoryError))
            memory = Verdict::SharedMemory::Unproved;
    }
}

} // namespace

const Location& placeOfCause(const Diagnostic& finding) {
    return finding.notes.empty() ? finding.location : finding.notes.front().location;
}

std::span<const std::string> identityOf(const Diagnostic& finding) {
    if (finding.fingerprintParts.empty()) return {&finding.fingerprint, 1};
    return finding.fingerprintParts;
}

void applyPolicy(const Options& options, std::span<const Source> inputs, Result& result) {
    if (options.strict) reportUnproved(result);
    dropDisabledRules(options.disabledRules, result);
    AllowComments comments(options, inputs, result.dependencies);
    for (Diagnostic& finding : result.diagnostics) {
        if (!isFinding(finding)) continue;
        if (finding.location.file.empty() && !inputs.empty()) finding.location.file = inputs.front().path;
        if (options.warningsAsErrors && finding.severity == Severity::Warning) finding.severity = Severity::Error;
        // The barrier check has judged each entry point itself. Accepting a finding doesn't make the code right, so
        // the verdict is settled first.
        const bool isJudged = hasRule(finding, RuleId::DivergentBarrier) || hasRule(finding, RuleId::RacyExit);
        for (size_t index = 0; index < result.verdicts.size(); ++index)
            if (!isJudged && finding.severity == Severity::Error && concerns(finding, index))
                result.verdicts[index].kind = Verdict::Kind::Findings;
        finding.isAllowedInSource = comments.allow(finding);
        if (finding.isAllowedInSource || isListed(finding, options.acceptedFindings)) finding.severity = Severity::Note;
    }
    if (result.status > Status::Findings) return;
    const bool fails = std::any_of(result.diagnostics.begin(), result.diagnostics.end(),
                                   [](const Diagnostic& each) { return each.severity == Severity::Error; });
    result.status = fails ? Status::Findings : Status::Ok;
}

} // namespace muster
