#include "passes/check/witness/barrier_witnesses.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"
#include "passes/analysis/control/barrier.hpp"
#include "passes/check/faults/describe.hpp"
#include "passes/check/witness/settings.hpp"
#include "passes/check/witness/unsafe_settings.hpp"
#include "passes/check/witness/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace muster {
namespace races {
namespace {

class PartingSearch {
public:
    PartingSearch(const Module& source, const Assumptions& given, BarrierReport& whole, BarrierReport::EntryPoint& own)
        : module(source), stated(given), report(whole), entry(own) {}

    void run(const analysis::Workgroup& workgroup) {
        const Kernel kernel(module, entry.entryPoint, workgroup);
        const Provenance provenance(kernel);
        const Settings settings(kernel, stated);
        // A verdict that stands is searched in every build, so that search is short.
        uint64_t stepsLeft = isRefuting() ? 12'000'000U : 100'000'000U;
        const uint64_t leastShare = 12'000'000;
        for (auto& [setting, changes] : settingsThatMayFail(kernel, settings, stated, entry)) {
            changedConstants = std::move(changes);
            for (const uint32_t subgroupSize : settings.subgroupSizes) {
                if (std::ranges::count(entry.safeSubgroupSizes, subgroupSize) != 0) continue;
                // The fault may need another setting, so each gets only a part of the steps.
                const uint64_t share = std::min(stepsLeft, std::max(stepsLeft / 3, leastShare));
                StepAllowance steps{share, isRefuting() ? 500'000U : 4'000'000U};
                setting.subgroupSize = subgroupSize;
                Trials trials(kernel, provenance, setting, steps);
                trials.explore([&](const Trial& trial) {
                    judge(trials, trial, settings);
                    return wish(trials);
                });
                stepsLeft -= share - steps.left;
                if (!wish(trials).wantsMoreStyles || stepsLeft == 0) return;
                if (!trials.usesSubgroups()) break;
            }
        }
    }

private:
    bool isRefuting() const { return entry.verdict.kind != Verdict::Kind::Findings; }

    Trials::Wish wish(const Trials& trials) const {
        Trials::Wish next{.wantsMoreStyles = isRefuting()};
        if (isRefuting()) next.conditions = entry.reliance.trustedTests;
        for (const BarrierReport::Finding& finding : report.findings) {
            for (const BarrierReport::Site& site : finding.sites) {
                if (finding.diagnostic.witness || site.entryPoint != entry.entryPoint) continue;
                next.wantsMoreStyles = true;
                for (const Id condition : conditionsBefore(trials.provenance, trials.kernel.cfg.blockOf(site.barrier)))
                    next.conditions.push_back(condition);
            }
        }
        return next;
    }

    void judge(Trials& trials, const Trial& trial, const Settings& settings) {
        for (const execute::Fault& fault : trial.outcome.faults) {
            if (fault.kind != execute::FaultKind::DivergentBarrier) {
                // After undefined behaviour a run proves nothing against a verdict.
                if (isRefuting() && fault.kind != execute::FaultKind::Race) return;
                continue;
            }
            std::vector<BarrierReport::Finding*> borneOut;
            // The run shows the finding at whose branch the invocations part, or else the only one at that barrier.
            const bool isBranchKnown = countFindingsWith(&BarrierReport::Site::branch, fault.second->inst) != 0;
            const bool isOnlyOne = countFindingsWith(&BarrierReport::Site::barrier, fault.first.inst) == 1;
            const auto isShown = [&](const BarrierReport::Site& site) {
                return isBranchKnown ? site.branch == fault.second->inst
                                     : isOnlyOne && site.barrier == fault.first.inst;
            };
            for (BarrierReport::Finding& finding : report.findings)
                if (!finding.diagnostic.witness && std::ranges::any_of(finding.sites, isShown))
                    borneOut.push_back(&finding);
            if (borneOut.empty() && !isRefuting()) continue;

            Diagnostic shown = execute::describe(module, fault);
            const std::vector<Id> conditions =
                conditionsBefore(trials.provenance, trials.kernel.cfg.blockOf(fault.first.inst));
            const std::string inputs = addInputs(*shown.witness, trials, trial, settings, conditions, changedConstants);
            addData(*shown.witness, trials, trial, conditions);
            if (isRefuting()) return refute(std::move(shown), inputs, fault);
            for (BarrierReport::Finding* finding : borneOut) {
                finding->diagnostic.notes.push_back(
                    {shown.location, inputs.empty() ? shown.message : inputs + ", " + shown.message});
                finding->diagnostic.witness = shown.witness;
            }
        }
    }

    /// The data that the conditions read is too much for a note, but whoever repeats the run needs it.
    static void addData(Witness& witness, Trials& trials, const Trial& trial, const std::vector<Id>& conditions) {
        constexpr size_t mostData = 256;
        const Trial again = trials.runListingData(trial, witness.invocations[0].workgroup);
        for (Witness::Input& input : trials.describeInputs(again, conditions, mostData))
            if (std::ranges::count(witness.inputs, input.name, &Witness::Input::name) == 0)
                witness.inputs.push_back(std::move(input));
    }

    ptrdiff_t countFindingsWith(Id BarrierReport::Site::* member, Id inst) const {
        return std::ranges::count_if(report.findings, [&](const BarrierReport::Finding& finding) {
            return std::ranges::count(finding.sites, inst, member) != 0;
        });
    }

    void refute(Diagnostic finding, const std::string& inputs, const execute::Fault& fault) {
        finding.notes.push_back({finding.location, inputs.empty() ? finding.message : inputs + ", " + finding.message});
        finding.message = "not every invocation reaches this barrier";
        if (!entry.reliance.trustedTests.empty()) {
            finding.notes.push_back({locate(module, entry.reliance.trustedTests[0]),
                                     "this loop's counter or its end wraps round for some invocations only"});
            finding.fix = "count the turns from 0, and add the invocation's id inside the loop";
        }
        finding.fingerprint = fingerprintOf(
            fmt::format("{}\n{}\n{}", finding.rule, entry.verdict.entryPoint, stableNameOf(module, fault.first.inst)));
        entry.verdict.kind = Verdict::Kind::Findings;
        report.findings.push_back({std::move(finding), {{entry.entryPoint, fault.first.inst, fault.second->inst}}});
    }

    const Module& module;
    const Assumptions& stated;
    BarrierReport& report;
    BarrierReport::EntryPoint& entry;
    std::vector<Witness::Input> changedConstants; ///< Of the setting that is being tried.
};

} // namespace
} // namespace races

void addBarrierWitnesses(const Module& module, const Assumptions& stated, BarrierReport& report) {
    std::optional<analysis::SizeDeclarations> sizes;
    // Each search costs up to a tenth of a second, and a module may have thousands of entry points.
    size_t searchesLeft = 16;
    for (BarrierReport::EntryPoint& entry : report.entryPoints) {
        const bool isAssumed = entry.reliance.ownLocations || !entry.reliance.trustedTests.empty();
        if ((entry.verdict.kind != Verdict::Kind::Findings && !isAssumed) || searchesLeft == 0) continue;
        --searchesLeft;
        if (!sizes) sizes.emplace(module);
        try {
            races::PartingSearch(module, stated, report, entry)
                .run(races::workgroupOf(module, entry.entryPoint, *sizes, stated));
        } catch (const Refusal&) { // NOLINT(bugprone-empty-catch): what the executor can't run has no witness.
        }
    }
    for (BarrierReport::Finding& finding : report.findings)
        if (!finding.diagnostic.witness)
            finding.diagnostic.notes.push_back({finding.diagnostic.location, races::noWitnessNote});
}

} // namespace muster
