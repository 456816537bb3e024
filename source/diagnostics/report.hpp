// The results of a run, in the forms that programs read. docs/barrier-check.md describes them.
#pragma once

#include <muster/muster.hpp>

#include <string_view>

namespace muster {

struct Report {
    struct EntryPoint {
        std::string input;
        std::string stage;
        Verdict verdict;
    };
    std::vector<Diagnostic> diagnostics{};
    std::vector<EntryPoint> entryPoints{};
    size_t failedInputs = 0;

    size_t count(Verdict::Kind kind) const;
};

inline bool isFinding(const Diagnostic& diagnostic) { return !diagnostic.fingerprint.empty(); }
/// A finding that `Options::acceptedFindings` names.
inline bool isAccepted(const Diagnostic& diagnostic) {
    return isFinding(diagnostic) && diagnostic.severity == Severity::Note;
}

std::string renderJson(const Report& report);
std::string renderSarif(const Report& report, std::string_view toolVersion);

} // namespace muster
