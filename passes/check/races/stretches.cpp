#include "passes/check/races/stretches.hpp"

#include "diagnostics/refusal.hpp"
#include "passes/check/faults/describe.hpp"
#include "passes/check/races/judge.hpp"
#include "passes/check/witness/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace muster::races {
namespace {

using execute::AccessMode;
using execute::TraceEntry;

bool isInWorkgroup(execute::MemoryKind memory) {
    return memory == execute::MemoryKind::Shared || memory == execute::MemoryKind::Payload;
}

using RacingPairs = std::set<std::pair<Id, Id>>;

class StretchRecorder {
public:
    StretchRecorder(const Trials& runs, const RacingPairs& pairs) : trials(runs), racing(pairs) {}

    void note(const TraceEntry& entry) {
        if (entry.mode == AccessMode::None && entry.releasesShared) return endStretch(entry.inst);
        if (entry.mode != AccessMode::None && isInWorkgroup(entry.memory)) entries.push_back(entry);
    }

    TracedRun finish() {
        endStretch(Id::None);
        for (auto& [variable, shown] : run.variables) {
            shown.name = execute::elementName(trials.kernel.module, {execute::MemoryKind::Shared, variable});
            shown.first = nameAt(variable, shown.begin);
            shown.last = nameAt(variable, shown.end - shown.scalarBytes);
        }
        return std::move(run);
    }

private:
    std::string nameAt(Id variable, uint64_t offset) const {
        return execute::elementName(
            trials.kernel.module,
            {.memory = execute::MemoryKind::Shared, .variable = variable, .path = trials.pathTo(variable, offset)});
    }

    /// An access to the same scalar that the executor has seen this one's instruction race with.
    const TraceEntry* rivalOf(const TraceEntry& entry, std::span<const TraceEntry> ofScalar) const {
        // A cell that everybody reads has too many accesses to try each pair, and the stores come first.
        constexpr size_t mostTries = 64;
        for (const TraceEntry& other : ofScalar.first(std::min(ofScalar.size(), mostTries)))
            if (other.localIndex != entry.localIndex && racing.contains(std::minmax(entry.inst, other.inst)))
                return &other;
        return nullptr;
    }

    void addScalar(Stretch& stretch, std::span<const TraceEntry> ofScalar) {
        const TraceEntry& first = ofScalar[0];
        const auto offset = static_cast<uint32_t>(first.offset);
        SharedVariable& shown = run.variables[first.variable];
        shown.begin = std::min(shown.begin, offset);
        shown.end = std::max(shown.end, offset + first.bytes);
        shown.scalarBytes = std::min(shown.scalarBytes, first.bytes);
        for (const TraceEntry& entry : ofScalar) {
            const TraceEntry* rival = rivalOf(entry, ofScalar);
            const Touch::Kind kind = rival != nullptr                  ? Touch::Collision
                                     : entry.mode == AccessMode::Read  ? Touch::Read
                                     : entry.mode == AccessMode::Write ? Touch::Write
                                                                       : Touch::Atomic;
            stretch.touches[first.variable].push_back({offset, entry.localIndex, kind});
            if (rival != nullptr && stretch.collision.empty())
                stretch.collision = fmt::format("invocations {} and {} collide at {}", entry.localIndex,
                                                rival->localIndex, nameAt(first.variable, offset));
        }
    }

    void endStretch(Id barrier) {
        constexpr size_t mostStretches = 32;
        Stretch stretch{.after = std::exchange(latestBarrier, barrier), .before = barrier};
        const auto scalarOf = [](const TraceEntry& entry) { return std::pair(entry.variable, entry.offset); };
        std::ranges::stable_sort(entries, {}, [&](const TraceEntry& entry) {
            return std::pair(scalarOf(entry), entry.mode == AccessMode::Read);
        });
        for (auto first = entries.begin(); first != entries.end();) {
            const auto end = std::ranges::upper_bound(first, entries.end(), scalarOf(*first), {}, scalarOf);
            addScalar(stretch, {std::exchange(first, end), end});
        }
        entries.clear();
        for (auto& [variable, touches] : stretch.touches) {
            std::ranges::sort(touches);
            touches.erase(std::ranges::unique(touches).begin(), touches.end());
        }
        if (stretch.touches.empty()) return;
        const auto same = std::ranges::find_if(run.stretches, [&](const Stretch& known) {
            return known.after == stretch.after && known.before == stretch.before && known.touches == stretch.touches;
        });
        if (same != run.stretches.end())
            ++same->repeats;
        else if (run.stretches.size() < (stretch.collision.empty() ? mostStretches : 2 * mostStretches))
            run.stretches.push_back(std::move(stretch));
        else
            run.isCut = true;
    }

    const Trials& trials;
    const RacingPairs& racing;
    TracedRun run;
    std::vector<TraceEntry> entries; ///< Since the latest barrier.
    Id latestBarrier = Id::None;
};

/// What decides whether the kernel's accesses to shared memory and its barriers are reached.
std::vector<Id> conditionsOfInterest(const Kernel& kernel, const Provenance& provenance) {
    std::set<uint32_t> blocks;
    for (const Access& access : kernel.accesses)
        if (access.space == Space::Shared) blocks.insert(access.block);
    for (const Id barrier : kernel.barriers) blocks.insert(kernel.cfg.blockOf(barrier));
    std::set<Id> conditions;
    for (const uint32_t block : blocks)
        std::ranges::copy(conditionsBefore(provenance, block), std::inserter(conditions, conditions.end()));
    return {conditions.begin(), conditions.end()};
}

/// Gives whether the run shows a race too.
std::pair<TracedRun, bool> traceAt(const Kernel& kernel, const Provenance& provenance, const Settings& settings,
                                   const Setting& setting, bool& usesSubgroups) {
    constexpr uint64_t stepsOfRun = 24'000'000;
    StepAllowance steps{3 * stepsOfRun, stepsOfRun};
    Trials trials(kernel, provenance, setting, steps);
    usesSubgroups = trials.usesSubgroups();
    const Proof noProof;
    Judge judge(trials, settings, noProof);
    const std::vector<Id> conditions = conditionsOfInterest(kernel, provenance);
    std::optional<Inputs> chosen;
    RacingPairs racing;
    trials.explore([&](const Trial& trial) {
        for (const execute::Fault& fault : trial.outcome.faults)
            if (fault.kind == execute::FaultKind::Race && isInWorkgroup(fault.place->memory) &&
                judge.admits(trial, fault))
                racing.insert(std::minmax(fault.first.inst, fault.second->inst));
        if (!chosen || !racing.empty()) chosen = trial.inputs;
        return racing.empty() ? Trials::Wish{true, conditions, true} : Trials::Wish{};
    });

    steps.left = stepsOfRun;
    StretchRecorder recorder(trials, racing);
    const Trial trial =
        trials.run(chosen.value_or(Inputs{}), {{0, 0, 0}}, [&](const TraceEntry& entry) { recorder.note(entry); });
    TracedRun run = recorder.finish();
    run.invocations = setting.invocations();
    run.isCut |= trial.outcome.ending != execute::Ending::Finished;
    Witness unused;
    run.inputs = addInputs(unused, trials, trial, settings, conditions);
    return {std::move(run), !racing.empty()};
}

} // namespace

TracedRun traceSharedMemory(const Module& module, Id entryPoint, const Assumptions& stated) {
    const analysis::Workgroup workgroup = workgroupOf(module, entryPoint, analysis::SizeDeclarations(module), stated);
    if (!workgroup.exists) return {};
    const Kernel kernel(module, entryPoint, workgroup);
    if (!kernel.hasSharedMemory()) return {};
    const Settings settings(kernel, stated);
    if (settings.choices.empty()) return {};
    const Provenance provenance(kernel);
    try {
        std::optional<TracedRun> usual;
        bool usesSubgroups = true;
        Setting setting = settings.choices[0];
        for (size_t i = 0; i < settings.subgroupSizes.size() && usesSubgroups; ++i) {
            setting.subgroupSize = settings.subgroupSizes[i];
            auto [run, showsRace] = traceAt(kernel, provenance, settings, setting, usesSubgroups);
            if (showsRace) return std::move(run);
            if (!usual) usual = std::move(run);
        }
        return usual.value_or(TracedRun{});
    } catch (const Refusal&) {
        return {}; // What the executor can't run has no picture.
    }
}

} // namespace muster::races
