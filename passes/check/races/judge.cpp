#include "passes/check/races/judge.hpp"

#include "ir/views.hpp"
#include "passes/check/races/idioms.hpp"

#include <algorithm>

namespace muster::races {

using execute::Event;
using execute::Fault;
using execute::FaultKind;

bool Judge::admits(const Trial& trial, const Fault& fault) {
    const Module& module = kernel.module;
    if (fault.kind == FaultKind::Race) return admitsRace(trial, fault);
    if (fault.kind == FaultKind::UninitializedRead) {
        const bool isWrittenOut = fault.use == execute::Use::Stored && !kernel.accessesOf(fault.second->inst).empty();
        return admitsUnwritten(fault) && (!isWrittenOut || hearings.doesGarbageShow(trial));
    }
    if (fault.kind != FaultKind::OutOfBounds || !fault.place ||
        settings.ofUnknownLength.contains(fault.place->variable))
        return false;
    // A cooperative matrix runs past its array by bytes. In a buffer, a length of 1 is C's way to leave it open.
    const bool isOpenEnded = fault.place->memory == execute::MemoryKind::Buffer && fault.length == 1;
    if (fault.bound == Fault::Bound::FixedArray ? isOpenEnded : fault.place->memory != execute::MemoryKind::Shared)
        return false;
    std::vector<Id> indices;
    if (const view::AccessChain chain{module, fault.first.inst})
        indices.assign(chain.indices().begin(), chain.indices().end());
    else if (const Access* access = accessOf(kernel, fault.first))
        indices = addressOf(*access);
    else
        module.forEachArg(fault.first.inst, [&](Id operand) { indices.push_back(operand); });
    return admitsIndex(indices, *fault.second, kernel.cfg.blockOf(fault.second->inst));
}

/// Whether the indices have this value whatever the inputs are, once they let the invocation get here.
bool Judge::admitsIndex(const std::vector<Id>& indices, const Event& event, uint32_t block) const {
    uint8_t sources = 0;
    for (const Id index : indices) sources |= provenance.ofUse(index, block);
    if ((sources & fromInput) != 0) return false;
    // The number of workgroups is a count from the host too.
    if ((sources & FromGroupId) != 0 && event.invocation.workgroup != execute::Size3{}) return false;
    return reliance.isWithinTurns(indices, event, 1) && !reliance.isBoundedByCount(indices, block);
}

bool Judge::admitsUnwritten(const Fault& fault) const {
    const Cfg& cfg = kernel.cfg;
    const Access* read = accessOf(kernel, fault.first);
    if (read == nullptr || !admitsIndex(addressOf(*read), fault.first, read->block)) return false;
    // DXC copies a task shader's payload onto itself, whether or not it was written.
    const std::span<const Access> uses = kernel.accessesOf(fault.second->inst);
    if (fault.use == execute::Use::Stored && !uses.empty() && uses.back().space == Space::Shared) return false;
    const bool isIndexed = std::ranges::any_of(read->path.indices, [&](Id index) { return provenance.of(index) != 0; });
    if (isIndexed && reliance.isBoundedByCount(addressOf(*read), cfg.blockOf(fault.second->inst))) return false;

    // Another input must not be able to get the cell written in time.
    return std::ranges::none_of(kernel.accesses, [&](const Access& write) {
        const Op op = kernel.module.op(write.inst);
        const bool sets = write.writes && (!write.isAtomic || op == OpAtomicStore || op == OpAtomicExchange);
        if (!sets || write.region != read->region || !proof.mayWriteAt(write.inst, fault.place->offset)) return false;
        if (((provenance.ofControl(write.block) | provenance.ofAddress(write)) & (fromInput | FromGroupId)) == 0)
            return false;
        if (&write < read) return true;
        for (uint32_t loop = cfg[read->block].loop; loop != Cfg::none; loop = cfg.outerLoop(loop))
            if (cfg.contains(loop, write.block) && turnIn(cfg, fault.first, loop) > 1) return true;
        return false;
    });
}

bool Judge::admitsRace(const Trial& trial, const Fault& fault) {
    const Access* first = accessOf(kernel, fault.first);
    const Access* second = accessOf(kernel, *fault.second);
    if (first == nullptr || second == nullptr) return false;
    if (fault.harmless == execute::Harmless::PolledFlag) return true;
    // A run that was cut short may have ended just before the use.
    if (fault.harmless == execute::Harmless::ValueUnused && trial.outcome.ending != execute::Ending::Finished)
        return false;
    if (reliance.keepsApart(trial, fault, *first, *second)) return false;

    const uint8_t firstSources = provenance.ofAddress(*first);
    const uint8_t secondSources = provenance.ofAddress(*second);
    const auto mayBeHeard = [&] { return ++timesHeard[{first->inst, second->inst}] <= 2; };
    std::vector<Id> addresses = addressOf(*first);
    const std::vector<Id> others = addressOf(*second);
    if ((firstSources & secondSources & FromData) != 0)
        return addresses == others && mayBeHeard() &&
               hearings.outnumbersItsArray(trial, first->writes ? *first : *second);
    if (((firstSources | secondSources) & FromData) != 0) {
        const bool isFirstAimed = (firstSources & FromData) != 0;
        return ((isFirstAimed ? secondSources : firstSources) & FromHost) == 0 && mayBeHeard() &&
               hearings.meetsWholeArray(trial, isFirstAimed ? *first : *second);
    }
    // Two turns of a loop may be chosen. An invocation that is a whole step ahead needs no more to meet another.
    if (!reliance.isWithinTurns(addresses, fault.first, 2) || !reliance.isWithinTurns(others, *fault.second, 2))
        return false;
    if (((firstSources | secondSources) & FromHost) == 0) return true;
    // A hearing repeats the run many times, so one that is too long waits for the small inputs.
    if (trial.inputs == Inputs{} && trial.outcome.ending == execute::Ending::OutOfSteps) return false;
    addresses.insert(addresses.end(), others.begin(), others.end());
    return mayBeHeard() && (hearings.collidesWhateverTheHostSets(trial, fault, addresses) ||
                            hearings.collidesAtEverySize(trial, fault, addresses));
}

execute::Harmless Judge::excuseFor(const Trial& trial, const Fault& race) {
    if (race.kind != FaultKind::Race || race.harmless != execute::Harmless::No) return race.harmless;
    const Access& first = *accessOf(kernel, race.first);
    const Access& second = *accessOf(kernel, *race.second);
    const execute::Harmless idiom =
        first.writes ? harmlessIdiomOf(kernel, second, first) : harmlessIdiomOf(kernel, first, second);
    if (idiom != execute::Harmless::No) return idiom;
    const bool isIdle = race.use == execute::Use::Branch && hearings.isBranchIdle(trial, race);
    return isIdle ? execute::Harmless::ValueUnused : execute::Harmless::No;
}

} // namespace muster::races
