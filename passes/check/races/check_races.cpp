// For each setting of an entry point: try the proof, and then search for witnesses, led by the pairs that it left open.
// The search runs even after a proof, since the proof covers neither bounds, nor unwritten cells, nor buffers.
#include "passes/check/races/check_races.hpp"

#include "diagnostics/refusal.hpp"
#include "diagnostics/rules.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"
#include "passes/check/barriers/check_barriers.hpp"
#include "passes/check/faults/describe.hpp"
#include "passes/check/races/findings.hpp"
#include "passes/check/races/judge.hpp"
#include "passes/check/witness/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace muster {
namespace races {
namespace {

// The budgets, in steps of a nanosecond or two.
constexpr uint64_t stepsOfProof = 150'000'000;
constexpr uint64_t stepsOfSearches = 240'000'000;
constexpr StepAllowance firstSearch{120'000'000, 24'000'000};
constexpr StepAllowance furtherSearch{40'000'000, 24'000'000};
// After a proof only the other rules are left, whose faults mostly show in the first turns of a loop.
constexpr StepAllowance searchAfterProof{12'000'000, 4'000'000};

class RaceCheck {
public:
    RaceCheck(const Module& source, Id entryPoint, const analysis::Workgroup& workgroup, const Assumptions& stated)
        : module(source), kernel(source, entryPoint, workgroup), provenance(kernel), settings(kernel, stated) {}

    std::vector<Diagnostic> run(Verdict& verdict, bool onlyRacesPart) {
        if (kernel.hasSharedMemory()) slice.emplace(kernel);
        if (settings.choices.empty()) obstacle = "the workgroup's size is unknown, or over 1,024";
        if (verdict.kind == Verdict::Kind::Findings) obstacle = "a barrier may not be reached by every invocation";
        std::vector<Shown> shown;
        for (const Setting& setting : settings.choices) {
            const bool isFirst = &setting == settings.choices.data();
            if (!isFirst && shown.empty() && !isProvedSoFar()) break;
            // With placeholders, a fault counts only if it shows at each of the usual sizes.
            std::vector<Shown> here = examine(setting, isFirst || !shown.empty(), shown);
            std::erase_if(shown, [&](const Shown& each) {
                return std::ranges::none_of(here, [&](const Shown& other) { return other.isSameAs(each.fault); });
            });
            if (isFirst) shown = std::move(here);
        }
        if (!shown.empty()) {
            // Where only a race parts the invocations, they stay together once it is mended.
            const BarrierPlaces places(kernel, [&](uint32_t block) { return onlyRacesPart || runsTogether(block); });
            shown = mergeByCause(kernel, places, std::move(shown), triedSizes, verdict.kind == Verdict::Kind::Findings);
        }
        conclude(verdict, shown);
        std::vector<Diagnostic> findings;
        for (Shown& each : shown) findings.push_back(std::move(each.diagnostic));
        return findings;
    }

private:
    bool isProvedSoFar() const { return slice && obstacle.empty() && openPairs.empty(); }

    analysis::Uniformity& uniformity() {
        if (!lazyUniformity) lazyUniformity.emplace(module, kernel.cfg, kernel.workgroup);
        return *lazyUniformity;
    }
    bool runsTogether(uint32_t block) { return uniformity().controlScopeOf(block) <= analysis::Scope::Workgroup; }

    Proof tryProof(const Setting& setting) {
        if (!slice) return {};
        const UniformBranches isUniform = [&](uint32_t block) {
            const bool isAgreed = runsTogether(block) && !uniformity().variationOfBranch(block).splitsWorkgroup();
            reliesOnUniformity |= isAgreed;
            return isAgreed;
        };
        Proof proof = prove(kernel, *slice, setting, isUniform, proofSteps);
        reliesOnFewTurns |= proof.reliesOnFewTurns;
        reliesOnSeparateBindings |= proof.reliesOnSeparateBindings;
        reliesOnTickets |= proof.reliesOnTickets;
        reliesOnReconvergence |= proof.reliesOnReconvergence && slice->usesSubgroups();
        std::string where;
        if (settings.replacesPlaceholders) where += fmt::format(" in workgroups of {}", fmt::join(setting.size, " x "));
        if (slice->usesSubgroups()) where += fmt::format(" with subgroups of {}", setting.subgroupSize);
        if (proof.gaveUp != nullptr && obstacle.empty()) obstacle = proof.gaveUp + where;
        for (const auto& [pair, isOpen] : proof.openPairs) openPairs.try_emplace(pair, OpenPair{isOpen, where});
        return proof;
    }

    std::vector<Shown> examine(Setting setting, bool searches, const std::vector<Shown>& elsewhere) {
        std::vector<Shown> shown;
        std::optional<Proof> proof;
        bool doRunsDiffer = true;
        for (const uint32_t size : settings.subgroupSizes) {
            setting.subgroupSize = size;
            const size_t openBefore = openPairs.size();
            if (!proof || (slice && slice->usesSubgroups() && (isProvedSoFar() || (searches && doRunsDiffer))))
                proof = tryProof(setting);
            if (!searches || !doRunsDiffer) continue;
            const bool isFirst = triedSizes.empty();
            if (std::ranges::count(triedSizes, size) == 0) triedSizes.push_back(size);
            try {
                const bool isQuiet = proof->holds() && shown.empty() && elsewhere.empty();
                StepAllowance steps = isQuiet ? searchAfterProof : isFirst ? firstSearch : furtherSearch;
                steps.left = std::min(steps.left, searchSteps);
                searchSteps -= steps.left;
                Trials trials(kernel, provenance, setting, steps);
                search(trials, *proof, isFirst || openPairs.size() > openBefore, elsewhere, shown);
                doRunsDiffer = trials.usesSubgroups();
                searchSteps += steps.left;
            } catch (const Refusal&) {
                searches = false; // What the executor can't run has no witness. The proof may still hold.
            }
        }
        return shown;
    }

    /// Unless it is thorough, it only tries the usual inputs, and those that have shown a fault at another setting.
    void search(Trials& trials, const Proof& proof, bool isThorough, const std::vector<Shown>& elsewhere,
                std::vector<Shown>& shown) {
        Judge judge(trials, settings, proof);
        std::set<std::pair<Id, Id>> seenRacing;
        const auto hear = [&](const Trial& trial) {
            for (execute::Fault fault : trial.outcome.faults) {
                // Past a barrier at which invocations part, every access would seem to race.
                if (fault.kind == execute::FaultKind::DivergentBarrier) break;
                // An undefined index counts as 0, so all invocations would seem to meet there.
                if (fault.use == execute::Use::Address && fault.kind >= execute::FaultKind::ShiftOutOfRange) break;
                if (fault.kind == execute::FaultKind::Race && fault.harmless == execute::Harmless::No)
                    seenRacing.insert(std::minmax(fault.first.inst, fault.second->inst));
                const auto isSame = [&](const Shown& each) { return each.isSameAs(fault); };
                // Wild data isn't ordinary. It only tells whether stores that were equal always are.
                const auto isInDoubt = [&](const Shown& each) {
                    return each.hasEqualStores() && each.isAtSamePlace(fault);
                };
                if (trial.inputs.style == Inputs::Style::Wild && std::ranges::none_of(shown, isInDoubt)) continue;
                auto known = std::ranges::find_if(shown, isSame);
                if (known != shown.end() && known->subgroupSizes.contains(trials.setting.subgroupSize)) {
                    // Two turns of a loop are easier to follow than three hundred.
                    if (trial.inputs == Inputs{Inputs::Style::Small} && triedSizes.size() == 1 &&
                        judge.admits(trial, fault))
                        *known = {fault, known->inputs, describe(trials, trial, fault), known->subgroupSizes};
                    continue;
                }
                if (shown.size() >= mostFaults || !judge.admits(trial, fault)) continue;
                if (known == shown.end()) {
                    fault.harmless = judge.excuseFor(trial, fault);
                    known = std::ranges::find_if(shown, isSame);
                }
                if (known == shown.end())
                    known = shown.insert(known, {fault, trial.inputs, describe(trials, trial, fault)});
                known->subgroupSizes.insert(trials.setting.subgroupSize);
            }
        };
        std::vector<Inputs> replays;
        for (const std::vector<Shown>* list : {&std::as_const(shown), &elsewhere})
            for (const Shown& each : *list)
                if (std::ranges::count(replays, each.inputs) == 0 && each.inputs != Inputs{})
                    replays.push_back(each.inputs);
        uint32_t runs = 0;
        trials.explore([&](const Trial& trial) {
            hear(trial);
            if (++runs == 1)
                for (const Inputs& inputs : replays) hear(trials.run(inputs));
            if (!isThorough)
                return Trials::Wish{.wantsMoreStyles = runs < 2 && trial.outcome.ending != execute::Ending::Finished};
            return wish(trials, proof, seenRacing, shown, runs);
        });
        if (std::ranges::any_of(shown, &Shown::hasEqualStores)) hear(trials.run({Inputs::Style::Wild}));
    }

    /// The search goes on while an open pair hasn't been seen to race, or an access hasn't been reached.
    Trials::Wish wish(const Trials& trials, const Proof& proof, const std::set<std::pair<Id, Id>>& seenRacing,
                      const std::vector<Shown>& shown, uint32_t runs) const {
        std::set<uint32_t> blocks;
        for (const auto& [pair, isOpen] : proof.openPairs)
            if (!seenRacing.contains(std::minmax(pair.first, pair.second)))
                blocks.insert({kernel.cfg.blockOf(pair.first), kernel.cfg.blockOf(pair.second)});
        const bool hasOpenPair = !blocks.empty() || proof.gaveUp != nullptr;
        if (hasOpenPair)
            for (const Id barrier : kernel.barriers) blocks.insert(kernel.cfg.blockOf(barrier));
        constexpr uint32_t runsForCoverage = 16;
        // What only the last workgroup does is worth reaching in more than one way.
        const auto isOfTicket = [&](const Access& access) {
            return access.space != Space::Shared &&
                   (provenance.ofControl(access.block) & (FromCounting | FromData)) == FromCounting;
        };
        for (const Access& access : kernel.accesses)
            if (runs < runsForCoverage && (!trials.hasReached(access.block) || isOfTicket(access)) &&
                analysis::isCommon(access.space) && kernel.isWritten(access.region))
                blocks.insert(access.block);
        std::set<Id> conditions;
        for (const uint32_t block : blocks)
            for (const Id condition : conditionsBefore(provenance, block))
                if ((provenance.of(condition) & FromHost) != 0) conditions.insert(condition);
        // Stores that were equal on one input may differ on the next.
        for (const Shown& each : shown)
            for (const Id inst : {each.fault.first.inst, each.fault.second->inst})
                if (const view::Store store{module, inst}; store && each.hasEqualStores() && runs < runsForCoverage)
                    conditions.insert(store.value());
        const bool isInDoubt = runs < 2 || std::ranges::any_of(shown, &Shown::isHarmless);
        return {isInDoubt || hasOpenPair || !blocks.empty(), {conditions.begin(), conditions.end()}, true};
    }

    Diagnostic describe(const Trials& trials, const Trial& trial, const execute::Fault& fault) const {
        Diagnostic finding = execute::describe(module, fault);
        std::vector<Id> values;
        for (const execute::Event* event : {&fault.first, &*fault.second}) {
            std::ranges::copy(conditionsBefore(provenance, kernel.cfg.blockOf(event->inst)),
                              std::back_inserter(values));
            if (const Access* access = accessOf(kernel, *event))
                std::ranges::copy(addressOf(*access), std::back_inserter(values));
        }
        // An input may also matter by skipping a barrier.
        for (const Id barrier : kernel.barriers)
            if (!trial.outcome.reached.contains(module.parent(barrier)))
                std::ranges::copy(conditionsBefore(provenance, kernel.cfg.blockOf(barrier)),
                                  std::back_inserter(values));
        if (const std::string inputs = addInputs(*finding.witness, trials, trial, settings, std::move(values));
            !inputs.empty())
            finding.notes.push_back({finding.location, "this happens " + inputs});
        return finding;
    }

    void conclude(Verdict& verdict, const std::vector<Shown>& shown) {
        using enum Verdict::SharedMemory;
        verdict.sharedMemory = !slice ? None : isProvedSoFar() ? Proved : Unproved;
        for (const Shown& each : shown)
            if (slice && each.isInSharedMemory() && verdict.sharedMemory != Findings)
                verdict.sharedMemory = each.diagnostic.severity == Severity::Error ? Findings : Unproved;
        if (verdict.sharedMemory == Proved) verdict.sharedMemoryAssumptions = assumptions();
        if (verdict.sharedMemory == Unproved) verdict.unproved = reasons(verdict);
    }

    std::vector<std::string> assumptions() {
        std::vector<std::string> lines{"indices are in bounds"};
        if (slice->usesSubgroups()) {
            lines.emplace_back("subgroups are full runs of consecutive local indices");
            if (settings.subgroupSizes.size() == 1)
                lines.push_back(fmt::format("a subgroup has {} invocations", settings.subgroupSizes[0]));
        }
        if (settings.replacesPlaceholders)
            lines.emplace_back("the workgroup has one of the usual sizes, where its default is a placeholder");
        if (reliesOnReconvergence)
            lines.emplace_back("a subgroup's invocations come together again where their paths join");
        if (reliesOnTickets)
            lines.emplace_back("no atomic counter wraps round, nor does an index that is made from one");
        if (reliesOnFewTurns) lines.emplace_back("no loop goes round more than a million times");
        analysis::Reliance reliance = reliesOnUniformity ? uniformity().reliance() : analysis::Reliance{};
        reliance.separateBindings |= reliesOnSeparateBindings;
        std::ranges::copy(describeReliance(module, reliance), std::back_inserter(lines));
        return lines;
    }

    std::vector<Diagnostic> reasons(const Verdict& verdict) const {
        constexpr size_t mostReasons = 8;
        std::vector<Diagnostic> list;
        std::vector<std::string> identities;
        const auto add = [&](Id inst, std::string message, std::string fix, const std::string& identity) {
            list.push_back(diagnose(RuleId::Unproved, std::move(message), std::move(fix), locate(module, inst)));
            const auto repeats = std::ranges::count(identities, identity);
            identities.push_back(identity);
            list.back().fingerprint =
                fingerprintOf(fmt::format("unproved\n{}\n{}\n{}", verdict.entryPoint, identity, repeats));
        };
        if (!obstacle.empty())
            add(std::ranges::find(kernel.accesses, Space::Shared, &Access::space)->inst,
                "shared memory is not proved free of races: " + obstacle,
                "mend the other findings, or state the host's constants with --assume-spec", "");
        std::set<std::pair<std::string, std::string>> noted;
        for (const auto& [pair, open] : openPairs) {
            if (list.size() == mostReasons ||
                !noted.insert(std::minmax({lineOf(pair.first), lineOf(pair.second)})).second)
                continue;
            const Access& later = kernel.accessesOf(pair.second).back();
            const std::string name = analysis::displayName(module, later.path.base);
            add(pair.second,
                fmt::format("this access to {} may race{}: that depends on {}",
                            name.empty() ? "shared memory" : "'" + name + "'", open.where,
                            open.hasOpenAddress ? "indices that come from inputs"
                                                : "which invocations get here, and in what order"),
                "put a barrier between the two, if no rule of the inputs keeps them apart",
                name + stableNameOf(module, pair.first) + stableNameOf(module, pair.second));
            list.back().notes.push_back({locate(module, pair.first), pair.first == pair.second
                                                                         ? "with itself, in another invocation"
                                                                         : "with this one"});
        }
        return list;
    }

    std::string lineOf(Id inst) const {
        const Location at = locate(module, inst);
        return fmt::format("{}:{}", at.file, at.line != 0 ? at.line : at.wordOffset);
    }

    struct OpenPair {
        bool hasOpenAddress;
        std::string where; ///< The first setting at which it is open.
    };
    static constexpr size_t mostFaults = 200;

    const Module& module;
    const Kernel kernel;
    const Provenance provenance;
    const Settings settings;
    std::optional<Slice> slice; ///< If it has shared memory.
    std::optional<analysis::Uniformity> lazyUniformity;
    uint64_t proofSteps = stepsOfProof, searchSteps = stepsOfSearches; ///< For all settings together.
    std::vector<uint32_t> triedSizes;
    std::map<std::pair<Id, Id>, OpenPair> openPairs;
    std::string obstacle; ///< What else stands in the way of a proof.
    bool reliesOnFewTurns = false, reliesOnSeparateBindings = false, reliesOnUniformity = false;
    bool reliesOnTickets = false, reliesOnReconvergence = false;
};

/// The barrier check reports a race that decides a barrier by itself. That finding gets the witness.
bool addToRacyExit(const Diagnostic& race, Result& result) {
    const auto isAtRace = [&](const Note& note) {
        return note.location.wordOffset == race.location.wordOffset && note.location.file == race.location.file;
    };
    for (Diagnostic& known : result.diagnostics) {
        if (!hasRule(known, RuleId::RacyExit) || std::ranges::none_of(known.notes, isAtRace)) continue;
        if (known.proposals.empty()) known.proposals = race.proposals;
        if (known.witness) return true;
        std::erase_if(known.notes, [](const Note& note) { return note.message == noWitnessNote; });
        known.notes.push_back({race.location, race.message});
        known.witness = race.witness;
        return true;
    }
    return false;
}

} // namespace
} // namespace races

void checkRaces(const Module& module, const Assumptions& stated, Result& result) {
    const analysis::SizeDeclarations sizes(module);
    const bool onlyRacesPart = std::ranges::none_of(
        result.diagnostics, [](const Diagnostic& each) { return hasRule(each, RuleId::DivergentBarrier); });
    uint32_t index = 0;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        Verdict& verdict = result.verdicts[index++];
        verdict.sharedMemory = Verdict::SharedMemory::None;
        const analysis::Workgroup workgroup = races::workgroupOf(module, entryPoint, sizes, stated);
        if (!workgroup.exists) continue;
        for (Diagnostic& finding : races::RaceCheck(module, entryPoint, workgroup, stated)
                                       .run(verdict, onlyRacesPart && verdict.kind == Verdict::Kind::Findings)) {
            if (races::addToRacyExit(finding, result)) continue;
            // Entry points that share code share its findings.
            auto known = std::ranges::find_if(result.diagnostics, [&](const Diagnostic& each) {
                return each.rule == finding.rule && each.location.file == finding.location.file &&
                       !each.entryPoints.empty() && each.location.wordOffset == finding.location.wordOffset &&
                       each.entryPoints.back() != index - 1;
            });
            if (known == result.diagnostics.end())
                known = result.diagnostics.insert(known, std::move(finding));
            else
                known->fingerprintParts.insert(known->fingerprintParts.end(), finding.fingerprintParts.begin(),
                                               finding.fingerprintParts.end());
            known->entryPoints.push_back(index - 1);
        }
    }
}

} // namespace muster
