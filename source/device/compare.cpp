#include "device/compare.hpp"

#include "device/run/expectations.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace muster::device {
namespace {

using Kind = Outcome::Kind;

constexpr const char* levelPhrases[] = {"untouched", "at -O0", "at -O1", "at -O"};

const char* phrase(Level level) { return levelPhrases[static_cast<size_t>(level)]; }

bool reachedDevice(const Outcome& outcome) {
    return outcome.kind == Kind::Passed || outcome.kind == Kind::Failed || outcome.kind == Kind::DeviceFailed;
}

bool ranToItsEnd(const Outcome& outcome) { return reachedDevice(outcome) && !outcome.buffers.empty(); }

struct Judge {
    const Comparison& comparison;
    Level baseline = Level::Untouched;
    std::optional<Script> script{};     ///< For the buffers' types; read only if bytes differ.
    std::optional<Outcome> oracle{};    ///< The baseline on the reference device, if that ran it and found no fault.
    std::vector<Diagnostic> exhibits{}; ///< The faults that it did find.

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
        return diagnose(RuleId::Compare, fmt::format("the likely culprit is {}: {}", culprit, evidence), std::move(fix),
                        {comparison.path});
    }
    Diagnostic blameScript(const std::string& evidence, const char* fix) const {
        return blame("the script", evidence, fix);
    }
    /// Only a clean run on the reference device rules the script out.
    std::string advice(const char* whom) const {
        return fmt::format("{}tell {}", oracle ? "" : "rule out undefined behaviour in the shaders, then ", whom);
    }
    Diagnostic blameDriver(const std::string& evidence) const {
        return blame("the driver", evidence, advice("the driver's makers"));
    }
    Diagnostic blameMuster(const std::string& evidence) const {
        return blame("muster", evidence, advice("muster's maintainers"));
    }

    /// Runs the baseline on the reference device. If that finds undefined behaviour, the case is closed.
    std::optional<Diagnostic> askReference() {
        if (!comparison.runOnReference) return std::nullopt;
        Outcome answer = comparison.runOnReference(baseline);
        if (answer.isUndefined) {
            for (const Diagnostic& each : answer.diagnostics)
                if (each.witness && !comparison.testsReference) exhibits.push_back(each);
            return blameScript("the reference device finds undefined behaviour in its shaders", "see the faults above");
        }
        if (ranToItsEnd(answer)) oracle = std::move(answer);
        return std::nullopt;
    }

    Diagnostic explainCommonFailure() {
        if (at(baseline).kind == Kind::InternalError)
            return blameMuster("it fails at every level, before any shader runs");
        if (!reachedDevice(at(baseline))) return blameScript("it is refused at every level", "see the errors above");
        if (const auto undefined = askReference()) return *undefined;
        if (oracle && oracle->passed())
            return blameDriver("the script fails alike at every level, but passes on the reference device");
        if (comparison.runOnSecondDriver && comparison.runOnSecondDriver(baseline).passed())
            return blameDriver("the script fails alike at every level, but passes on lavapipe");
        if (oracle && !comparison.testsReference)
            return blameScript("it fails alike at every level, and on the reference device too",
                               "check its shaders and expectations");
        return blameScript(comparison.runOnSecondDriver ? "it fails alike at every level, and doesn't pass on lavapipe"
                                                        : "it fails alike at every level",
                           "check its shaders and expectations; a second device would rule out the driver");
    }

    Diagnostic explainDisagreement(Level level) {
        const Outcome& base = at(baseline);
        const Outcome& other = at(level);
        if (!reachedDevice(other) || !reachedDevice(base))
            return blameMuster(fmt::format("the shaders fare differently {} and {} before they reach the device",
                                           phrase(baseline), phrase(level)));
        if (const auto undefined = askReference()) return *undefined;
        if (!agree(comparison.runAgain(baseline), base) || !agree(comparison.runAgain(level), other))
            return blameScript("its results change from one run to the next",
                               oracle ? "look for a result that depends on the order of atomics"
                                      : "look for a race, or a read of something that was never written");
        const std::string results = fmt::format("the results {} and {}", phrase(baseline), phrase(level));
        if (comparison.testsReference) return blameMuster(results + " differ on the reference device");
        if (oracle) {
            const Outcome compiled = comparison.runOnReference(level);
            if (ranToItsEnd(compiled) && agree(compiled, *oracle)) return explainDriversResult(level, results);
            if (ranToItsEnd(compiled) || compiled.isUndefined)
                return blameMuster(results + " differ on the reference device too");
        }
        if (other.passed() && !base.passed() && baseline == Level::Untouched)
            return blameDriver(fmt::format("the script fails untouched, but passes {}", phrase(level)));
        if (!comparison.runOnSecondDriver) return blameMuster(results + " differ, and do so every time");
        const Outcome second = comparison.runOnSecondDriver(baseline);
        if (!reachedDevice(second)) return blameMuster(results + " differ, and lavapipe can't give a second opinion");
        return agree(comparison.runOnSecondDriver(level), second) ? blameDriver(results + " agree on lavapipe")
                                                                  : blameMuster(results + " differ on lavapipe too");
    }

    /// The reference device computes with the evaluator that folds constants. So where a level folds, their agreement
    /// shows nothing about the folded value: somebody else must have arrived at it too.
    Diagnostic explainDriversResult(Level level, const std::string& results) {
        const std::string evidence = results + " agree on the reference device";
        const bool isConfirmed =
            level < Level::O1 || agree(at(baseline), *oracle) || (oracle->passed() && !at(baseline).passed());
        if (isConfirmed) return blameDriver(evidence);
        if (comparison.runOnSecondDriver && agree(comparison.runOnSecondDriver(baseline), *oracle))
            return blameDriver(evidence + ", and lavapipe gives the same");
        return blame("the driver, or muster's evaluator", evidence + ", which computes as muster's folding does",
                     "run the script on a second driver, or work the value out by hand");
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

    Outcome verdict{.kind = base.kind, .diagnostics = base.diagnostics, .failingSizes = base.failingSizes};
    const auto odd = std::find_if(allLevels.begin() + static_cast<size_t>(judge.baseline), allLevels.end(),
                                  [&](Level level) { return !judge.agree(judge.at(level), base); });
    if (base.kind == Kind::Skipped || (odd == allLevels.end() && base.passed())) return verdict;
    const auto conclude = [&](Diagnostic culprit) {
        verdict.diagnostics.insert(verdict.diagnostics.end(), judge.exhibits.begin(), judge.exhibits.end());
        verdict.diagnostics.push_back(std::move(culprit));
        return verdict;
    };
    if (odd == allLevels.end()) return conclude(judge.explainCommonFailure());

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
    return conclude(judge.explainDisagreement(*odd));
}

} // namespace muster::device
