#include "device/compare.hpp"

#include "device/run/expectations.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::device {
namespace {

using Kind = Outcome::Kind;

constexpr const char* levelPhrases[] = {"untouched", "at -O0", "at -O1", "at -O"};

const char* phrase(Level level) { return levelPhrases[static_cast<size_t>(level)]; }

bool reachedDevice(const Outcome& outcome) {
    return outcome.kind == Kind::Passed || outcome.kind == Kind::Failed || outcome.kind == Kind::DeviceFailed;
}

struct Judge {
    const Comparison& comparison;
    Level baseline = Level::Untouched;
    std::optional<Script> script{}; ///< For the buffers' types; read only if bytes differ.

    const Outcome& at(Level level) const { return comparison.outcomes[static_cast<size_t>(level)]; }

    /// The first buffer that differs, and its line.
    std::optional<std::pair<Mismatch, uint32_t>> difference(const Outcome& actual, const Outcome& expected) {
        for (size_t index = 0; index < std::min(actual.buffers.size(), expected.buffers.size()); ++index) {
            if (actual.buffers[index].bytes == expected.buffers[index].bytes) continue;
            if (!script)
                script = parseScript(comparison.path, comparison.text ? *comparison.text : readFile(comparison.path));
            Buffer ours = script->buffers.at(index % script->buffers.size());
            Buffer theirs = ours;
            ours.bytes = actual.buffers[index].bytes;
            theirs.bytes = expected.buffers[index].bytes;
            const std::string name = fmt::format("its contents {}", phrase(baseline));
            if (auto mismatch = compareBuffers(ours, theirs, name, Exactness::UpToRounding))
                return std::pair(std::move(*mismatch), ours.line);
        }
        return std::nullopt;
    }

    bool agree(const Outcome& a, const Outcome& b) { return a.kind == b.kind && !difference(a, b); }

    Diagnostic blame(const char* culprit, const std::string& evidence, std::string fix) const {
        return {.rule = "compare",
                .location = {comparison.path},
                .message = fmt::format("the likely culprit is {}: {}", culprit, evidence),
                .fix = std::move(fix)};
    }
    Diagnostic blameScript(const std::string& evidence, const char* fix) const {
        return blame("the script", evidence, fix);
    }
    Diagnostic blameDriver(const std::string& evidence) const {
        return blame("the driver", evidence,
                     "rule out undefined behaviour in the shaders, then tell the driver's makers");
    }
    Diagnostic blameMuster(const std::string& evidence) const {
        return blame("muster", evidence, "rule out undefined behaviour in the shaders, then tell muster's maintainers");
    }

    Diagnostic explainCommonFailure() const {
        if (at(baseline).kind == Kind::InternalError)
            return blameMuster("it fails at every level, before any shader runs");
        if (!reachedDevice(at(baseline))) return blameScript("it is refused at every level", "see the errors above");
        if (comparison.runOnReference && comparison.runOnReference(baseline).passed())
            return blameDriver("the script fails alike at every level, but passes on lavapipe");
        return blameScript(comparison.runOnReference ? "it fails alike at every level, and doesn't pass on lavapipe"
                                                     : "it fails alike at every level",
                           "check its shaders and expectations; a second device would rule out the driver");
    }

    Diagnostic explainDisagreement(Level level) {
        const Outcome& base = at(baseline);
        const Outcome& other = at(level);
        if (!reachedDevice(other) || !reachedDevice(base))
            return blameMuster(fmt::format("the shaders fare differently {} and {} before they reach the device",
                                           phrase(baseline), phrase(level)));
        if (!agree(comparison.runAgain(baseline), base) || !agree(comparison.runAgain(level), other))
            return blameScript("its results change from one run to the next",
                               "look for a race, or a read of something that was never written");
        if (other.passed() && !base.passed() && baseline == Level::Untouched)
            return blameDriver(fmt::format("the script fails untouched, but passes {}", phrase(level)));
        const std::string results = fmt::format("the results {} and {}", phrase(baseline), phrase(level));
        if (!comparison.runOnReference) return blameMuster(results + " differ, and do so every time");
        const Outcome reference = comparison.runOnReference(baseline);
        if (!reachedDevice(reference))
            return blameMuster(results + " differ, and lavapipe can't give a second opinion");
        return agree(comparison.runOnReference(level), reference) ? blameDriver(results + " agree on lavapipe")
                                                                  : blameMuster(results + " differ on lavapipe too");
    }
};

} // namespace

Outcome judge(const Comparison& comparison) {
    Judge judge{comparison};
    const Outcome& untouched = judge.at(Level::Untouched);
    const bool validOnlyThroughMuster =
        untouched.kind == Kind::BadScript && judge.at(Level::O0).kind != Kind::BadScript;
    if (comparison.linksLibraries || untouched.usesMusterApi || validOnlyThroughMuster) judge.baseline = Level::O0;
    const Outcome& base = judge.at(judge.baseline);

    Outcome verdict{.kind = base.kind, .diagnostics = base.diagnostics};
    const auto odd = std::find_if(allLevels.begin() + static_cast<size_t>(judge.baseline), allLevels.end(),
                                  [&](Level level) { return !judge.agree(judge.at(level), base); });
    if (base.kind == Kind::Skipped || (odd == allLevels.end() && base.passed())) return verdict;
    if (odd == allLevels.end()) {
        verdict.diagnostics.push_back(judge.explainCommonFailure());
        return verdict;
    }

    const Outcome& other = judge.at(*odd);
    verdict.kind = std::max({base.kind, other.kind, Kind::Failed});
    if (base.passed()) verdict.diagnostics = other.diagnostics;
    for (Diagnostic& each : verdict.diagnostics)
        each.message = fmt::format("{}: {}", phrase(base.passed() ? *odd : judge.baseline), each.message);
    if (auto difference = judge.difference(other, base)) {
        auto& [mismatch, line] = *difference;
        mismatch.message = fmt::format("{}: {}", phrase(*odd), mismatch.message);
        verdict.diagnostics.push_back(
            report(mismatch, RuleId::Compare, {comparison.path, line}, comparison.picturePrefix));
    }
    verdict.diagnostics.push_back(judge.explainDisagreement(*odd));
    return verdict;
}

} // namespace muster::device
