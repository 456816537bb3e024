#include "passes/check/races/hearings.hpp"

#include "passes/analysis/layout/layout.hpp"
#include "passes/check/races/reliance.hpp"
#include "passes/execute/spec_constant_values.hpp"

#include "ir/views.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

namespace muster::races {
namespace {

using execute::Event;
using execute::Fault;
using execute::FaultKind;

bool isSameInvocation(const execute::TraceEntry& entry, const Event& event) {
    return entry.inst == event.inst && entry.localIndex == event.invocation.localIndex &&
           entry.workgroup == event.invocation.workgroup;
}

bool leavesAnArray(const Trial& trial) {
    return std::ranges::count(trial.outcome.faults, FaultKind::OutOfBounds, &Fault::kind) != 0;
}

} // namespace

std::optional<Hearings::AimedArray> Hearings::arrayOf(const Access& aimed) const {
    const Module& module = kernel.module;
    const std::vector<Id>& indices = aimed.path.indices;
    const auto fromData =
        std::ranges::find_if(indices, [&](Id index) { return (provenance.ofUse(index, aimed.block) & FromData) != 0; });
    if (aimed.space != Space::Shared || fromData == indices.end()) return std::nullopt;
    const auto level = static_cast<size_t>(fromData - indices.begin());
    const SpecConstantValues constants(module, trials.setting.constants);
    const auto length =
        Layout(module, Layout::Rules::Natural, std::cref(constants)).count(aimed.path.typeAfter(module, level));
    return length ? std::optional(AimedArray{level, *length}) : std::nullopt;
}

/// An index from data collides for ordinary inputs too, if the accesses that it races with cover its whole array.
bool Hearings::meetsWholeArray(const Trial& trial, const Access& aimed) {
    const std::optional<AimedArray> array = arrayOf(aimed);
    if (!array) return false;
    const auto [level, length] = *array;
    std::set<Id> rivals;
    for (const Fault& fault : trial.outcome.faults) {
        if (fault.kind != FaultKind::Race || (fault.first.inst != aimed.inst && fault.second->inst != aimed.inst))
            continue;
        const Access* rival = accessOf(kernel, fault.first.inst == aimed.inst ? *fault.second : fault.first);
        if (rival != nullptr && (provenance.ofAddress(*rival) & (FromHost | FromData)) == 0) rivals.insert(rival->inst);
    }
    std::set<uint64_t> offsets;
    trials.run(trial.inputs, {{0, 0, 0}}, [&](const execute::TraceEntry& entry) {
        if (entry.variable == aimed.path.base && rivals.contains(entry.inst)) offsets.insert(entry.offset);
    });
    std::set<uint32_t> elements;
    for (const uint64_t offset : offsets)
        if (const std::vector<uint32_t> path = trials.pathTo(aimed.path.base, offset); level < path.size())
            elements.insert(path[level]);
    return elements.size() == length;
}

/// No data keeps 256 invocations apart in 16 bins.
bool Hearings::outnumbersItsArray(const Trial& trial, const Access& aimed) {
    const std::optional<AimedArray> array = arrayOf(aimed);
    const auto varies = [&](Id index) { return !kernel.module.isGlobal(index); };
    if (!array || (provenance.ofControl(aimed.block) & FromData) != 0 ||
        std::ranges::count_if(aimed.path.indices, varies) != 1)
        return false;
    std::set<uint32_t> invocations;
    trials.run(trial.inputs, {{0, 0, 0}}, [&](const execute::TraceEntry& entry) {
        if (invocations.size() > array->length) return;
        if (entry.mode == execute::AccessMode::None) invocations.clear();
        if (entry.inst == aimed.inst) invocations.insert(entry.localIndex);
    });
    return invocations.size() > array->length;
}

/// Changes each input that the addresses depend on. If both invocations still make their accesses and no longer meet,
/// as with a stride that has grown, then it was the input that made them meet.
bool Hearings::collidesWhateverTheHostSets(const Trial& trial, const Fault& fault, const std::vector<Id>& addresses) {
    std::vector<execute::Size3> groups{fault.first.invocation.workgroup};
    if (fault.second->invocation.workgroup != groups[0]) groups.push_back(fault.second->invocation.workgroup);
    for (const InputKey& key : trials.inputsBehind(trial, addresses)) {
        const uint64_t old = trial.reads.at(key).bits;
        // A scan that doesn't start at ticket 0 waits for ever, and shows nothing either way.
        const bool isCounter = static_cast<bool>(view::Atomic{kernel.module, trial.reads.at(key).question.inst});
        bool isTested = isCounter;
        const uint64_t larger = std::max<uint64_t>(old, uint64_t{2} * trials.setting.invocations()) + 37;
        // A stride through a buffer may count bytes, and have a long row to get past.
        const uint64_t huge = fault.place->memory == execute::MemoryKind::Buffer ? larger + 8192 : old;
        for (const uint64_t number : {larger, uint64_t{1}, uint64_t{0}, huge}) {
            if (number == old) continue;
            if (!trials.hasSteps()) return false;
            Inputs varied = trial.inputs;
            varied.chosen[key] = number;
            std::array<std::set<std::pair<uint32_t, uint64_t>>, 2> touched;
            const Trial other = trials.run(varied, groups, [&](const execute::TraceEntry& entry) {
                for (const size_t side : {0, 1})
                    if (isSameInvocation(entry, side == 0 ? fault.first : *fault.second))
                        for (uint32_t byte = 0; byte < entry.bytes; ++byte)
                            touched[side].emplace(entry.element, entry.offset + byte);
            });
            const bool dividesByZero =
                std::ranges::count(other.outcome.faults, FaultKind::ZeroDivisor, &Fault::kind) != 0;
            if (touched[0].empty() || touched[1].empty() || dividesByZero) {
                // Small numbers can't move two workgroups apart.
                if (groups.size() == 2 && number == larger && !isCounter) return false;
                continue;
            }
            if (std::ranges::none_of(touched[0], [&](const auto& byte) { return touched[1].contains(byte); }))
                return false;
            isTested = true;
        }
        if (!isTested) return false;
    }
    return true;
}

/// Whether any two invocations meet by a race's instructions between two barriers. Nothing if that isn't put to the
/// test, because no two of them make the accesses, or the inputs don't fit the array.
std::optional<bool> Hearings::collidesWith(const Inputs& inputs, const Fault& race) {
    // For each of the two instructions: a cell, and up to two invocations that touch it.
    std::array<std::map<uint64_t, std::pair<uint32_t, uint32_t>>, 2> touched;
    std::array<std::set<uint32_t>, 2> invocations;
    bool collides = false;
    const Trial trial = trials.run(inputs, {race.first.invocation.workgroup}, [&](const execute::TraceEntry& entry) {
        if (entry.mode == execute::AccessMode::None && entry.releasesShared) touched = {};
        for (const size_t side : {0, 1}) {
            if (collides || entry.inst != (side == 0 ? race.first.inst : race.second->inst)) continue;
            const std::pair alone(entry.localIndex, entry.localIndex);
            const auto rivals = touched[1 - side].find(entry.offset);
            collides = rivals != touched[1 - side].end() && rivals->second != alone;
            auto& own = touched[side].try_emplace(entry.offset, alone).first->second;
            if (own.first != entry.localIndex) own.second = entry.localIndex;
            if (invocations[side].size() < 2) invocations[side].insert(entry.localIndex);
        }
    });
    const bool areTwo = !invocations[0].empty() && !invocations[1].empty() &&
                        (invocations[0].size() > 1 || invocations[0] != invocations[1]);
    if (collides) return leavesAnArray(trial) ? std::nullopt : std::optional(true);
    return areTwo ? std::optional(false) : std::nullopt;
}

/// With `tile[count - 1 - lane]`, another count makes another pair meet. That is the shader's fault if some pair meets
/// at every size that fits. A stride or an offset that is to keep them apart does so at one of those sizes.
bool Hearings::collidesAtEverySize(const Trial& trial, const Fault& race, const std::vector<Id>& addresses) {
    constexpr size_t mostInputs = 3;
    constexpr uint64_t largestSize = 4096;
    const std::vector<InputKey> keys = trials.inputsBehind(trial, addresses);
    if (race.place->memory != execute::MemoryKind::Shared || leavesAnArray(trial) || keys.size() > mostInputs)
        return false;
    for (const InputKey& key : keys) {
        uint32_t collisions = 0;
        for (uint64_t size = 2; size <= largestSize; size *= 2) {
            if (!trials.hasSteps()) return false;
            Inputs varied = trial.inputs;
            varied.chosen[key] = size;
            const std::optional<bool> collides = collidesWith(varied, race);
            if (collides == false) return false;
            collisions += collides ? 1 : 0;
            if (size >= uint64_t{4} * trials.setting.invocations() || (!collides && collisions != 0)) break;
        }
        if (collisions < 2) return false;
    }
    return true;
}

/// The executor knows a value only as a whole to be undefined. Where it is packed with another, the half that gets
/// stored in the end may be the good one. So this fills shared memory with other garbage, and looks for a change.
bool Hearings::doesGarbageShow(const Trial& trial) {
    if (latestGarbageTest && latestGarbageTest->first == trial.inputs) return latestGarbageTest->second;
    const auto writesWith = [&](uint8_t garbage) {
        return trials.runDisturbed(trial.inputs, {.unwritten = std::byte{garbage}}).writes.toOthers;
    };
    // These make a huge float, a large negative one, and a NaN.
    const uint64_t usual = writesWith(0);
    const bool shows = std::ranges::any_of(std::array<uint8_t, 3>{0x7B, 0xD5, 0xFF}, [&](uint8_t garbage) {
        return writesWith(garbage) != usual && trials.hasStepsToDisturb();
    });
    return latestGarbageTest.emplace(trial.inputs, shows).second;
}

// In `if ((a > b || late) && lane < partner) swap` both partners branch on what they read, but only one can act on it.
bool Hearings::isBranchIdle(const Trial& trial, const Fault& race) {
    const bool isFirstLoad = race.first.mode == execute::AccessMode::Read;
    const Id load = isFirstLoad ? race.first.inst : race.second->inst;
    // Only whole runs can be compared.
    const Inputs inputs =
        trial.outcome.ending == execute::Ending::Finished ? trial.inputs : Inputs{Inputs::Style::Small};
    for (const auto& [tested, on, isIdle] : branchTests)
        if (tested == load && (on == inputs || !isIdle)) return isIdle;
    return branchTests.emplace_back(BranchTest{load, inputs, isBranchIdle(load, inputs)}).isIdle;
}

bool Hearings::isBranchIdle(Id load, const Inputs& inputs) {
    const auto racesAtLoad = [&](const Fault& fault) {
        return fault.kind == FaultKind::Race && (fault.first.inst == load || fault.second->inst == load);
    };
    const auto doesHarm = [&](const Fault& fault) {
        return racesAtLoad(fault) && fault.harmless == execute::Harmless::No;
    };
    std::optional<execute::Outcome::Writes> usual;
    for (const uint64_t flips : {uint64_t{0}, ~uint64_t{0}, uint64_t{0x9E3779B97F4A7C15}}) {
        const execute::Outcome outcome = trials.runDisturbed(inputs, {.load = load, .flips = flips});
        if (outcome.ending != execute::Ending::Finished || std::ranges::none_of(outcome.faults, racesAtLoad) ||
            std::ranges::any_of(outcome.faults, doesHarm) || (usual && usual != outcome.writes))
            return false;
        usual = outcome.writes;
    }
    return true;
}

} // namespace muster::races
