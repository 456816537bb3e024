// What the user's choices make of the findings. The checks only report; this alone decides what fails.
#pragma once

#include <muster/muster.hpp>

#include <span>
#include <string_view>

namespace muster {

/// An entry of `Options::acceptedFindings` that accepts them all, for a run that writes a baseline.
constexpr std::string_view everyFinding = "*";

inline bool isFinding(const Diagnostic& diagnostic) { return !diagnostic.fingerprint.empty(); }
/// By a baseline or by a comment.
inline bool isAccepted(const Diagnostic& diagnostic) {
    return isFinding(diagnostic) && diagnostic.severity == Severity::Note;
}

/// Where the finding's cause is, which may be far from the barrier that it puts at risk.
const Location& placeOfCause(const Diagnostic& finding);
/// What a baseline must hold, all of it, to accept the finding.
std::span<const std::string> identityOf(const Diagnostic& finding);

/// Applies disabled rules, strictness, warnings as errors, `muster: allow` comments and accepted findings to the
/// diagnostics, the verdicts and the status. Call it once, after the last check. `inputs` may hold the comments.
void applyPolicy(const Options& options, std::span<const Source> inputs, Result& result);

} // namespace muster
