#include "passes/check/races/findings.hpp"

#include "diagnostics/rules.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"
#include "passes/check/races/reliance.hpp"
#include "passes/check/witness/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace muster::races {
namespace {

using execute::Fault;
using execute::FaultKind;

bool showsAtCommonSizes(const Shown& each, const std::vector<uint32_t>& triedSizes) {
    return triedSizes.size() == 1 || (each.subgroupSizes.contains(32) && each.subgroupSizes.contains(64));
}

std::string spellPlace(const Location& at) {
    return at.line != 0 ? fmt::format("line {}", at.line) : fmt::format("word {}", at.wordOffset);
}

class Merger {
public:
    Merger(const Kernel& source, const BarrierPlaces& barriers, const std::vector<uint32_t>& sizes)
        : kernel(source), module(source.module), places(barriers), triedSizes(sizes) {}

    void add(Shown each) {
        for (Cause& cause : causes) {
            if (!explains(cause, each)) continue;
            if (each.fault.kind != cause.lead.fault.kind || each.isHarmless() != cause.lead.isHarmless()) return;
            cause.lead.subgroupSizes.insert(each.subgroupSizes.begin(), each.subgroupSizes.end());
            cause.others.push_back(std::move(each.fault));
            return;
        }
        std::vector<BarrierPlaces::Place> mends;
        if (each.fault.kind == FaultKind::Race) mends = places.between(each.fault);
        causes.push_back({std::move(each), std::move(mends)});
    }

    std::vector<Shown> finish(bool mayMissBarrier) {
        std::vector<Shown> findings;
        std::map<std::string, uint32_t> timesSeen;
        for (Cause& cause : causes) {
            Diagnostic& finding = cause.lead.diagnostic;
            noteOthers(cause);
            if (cause.lead.fault.kind == FaultKind::Race) proposeFix(cause, mayMissBarrier);
            if (!cause.lead.isHarmless() && !showsAtCommonSizes(cause.lead, triedSizes)) {
                finding.rule = nameOf(RuleId::SubgroupSize);
                finding.severity = Severity::Warning;
                finding.message = fmt::format("with subgroups of {}, {}", fmt::join(cause.lead.subgroupSizes, " or "),
                                              finding.message);
                finding.fix += "; or require a subgroup size, and state it with --assume-subgroup-size";
            }
            // Each pair is a part of its own, so a baseline doesn't accept a new access that joins an old race.
            cause.others.push_back(cause.lead.fault);
            std::set<std::pair<std::string, std::string>> pairs;
            for (const Fault& fault : cause.others) pairs.emplace(identityOf(finding.rule, fault), linesOf(fault));
            for (const auto& [identity, lines] : pairs)
                finding.fingerprintParts.push_back(
                    fingerprintOf(fmt::format("{}\n{}", identity, timesSeen[identity]++)));
            finding.fingerprint = fingerprintOf(fmt::format("{}", fmt::join(finding.fingerprintParts, " ")));
            findings.push_back(std::move(cause.lead));
        }
        return findings;
    }

private:
    struct Cause {
        Shown lead;
        std::vector<BarrierPlaces::Place> mends;
        std::vector<Fault> others{};
    };

    std::string placeOf(Id inst) const {
        const Location at = locate(module, inst);
        return fmt::format("{}:{}", at.file, spellPlace(at));
    }
    std::string linesOf(const Fault& fault) const {
        const std::string first = placeOf(fault.first.inst);
        const std::string second = fault.kind == FaultKind::Race ? placeOf(fault.second->inst) : "";
        return std::min(first, second) + " " + std::max(first, second);
    }

    bool isSameMemory(const Fault& a, const Fault& b) const {
        if (a.place->variable == b.place->variable) return true;
        const Access* first = accessOf(kernel, a.kind == FaultKind::OutOfBounds ? *a.second : a.first);
        const Access* second = accessOf(kernel, b.kind == FaultKind::OutOfBounds ? *b.second : b.first);
        return first != nullptr && second != nullptr && first->region == second->region;
    }

    bool shareLine(const Fault& a, const Fault& b) const {
        for (const Id own : {a.first.inst, a.second->inst})
            for (const Id other : {b.first.inst, b.second->inst})
                if (placeOf(own) == placeOf(other)) return true;
        return false;
    }

    bool explains(const Cause& cause, const Shown& each) const {
        const Fault& lead = cause.lead.fault;
        const Fault& fault = each.fault;
        // A warning doesn't hide an error.
        if (showsAtCommonSizes(each, triedSizes) && !showsAtCommonSizes(cause.lead, triedSizes)) return false;
        // A cell is also unwritten if its store comes too late, or went past the array.
        if (fault.kind == FaultKind::UninitializedRead) return !cause.lead.isHarmless() && isSameMemory(lead, fault);
        if (fault.kind != lead.kind) return false;
        if (fault.kind == FaultKind::OutOfBounds) return isSameMemory(lead, fault) || linesOf(lead) == linesOf(fault);
        const bool isSameKind =
            (lead.place->memory == execute::MemoryKind::Shared) == (fault.place->memory == execute::MemoryKind::Shared);
        if (isSameKind && !cause.mends.empty() && places.parts(cause.mends[0], fault)) return true;
        const auto isRelated = [&](const Fault& known) {
            return isSameMemory(known, fault) && shareLine(known, fault);
        };
        return linesOf(lead) == linesOf(fault) || isRelated(lead) || std::ranges::any_of(cause.others, isRelated);
    }

    void noteOthers(Cause& cause) const {
        constexpr size_t mostNotes = 3;
        const Fault& lead = cause.lead.fault;
        std::set<std::string> noted{placeOf(lead.first.inst), placeOf(lead.second->inst)};
        const size_t most = noted.size() + mostNotes;
        for (const Fault& fault : cause.others)
            for (const Id inst :
                 {fault.first.inst, fault.kind == FaultKind::Race ? fault.second->inst : fault.first.inst})
                if (noted.size() < most && noted.insert(placeOf(inst)).second)
                    cause.lead.diagnostic.notes.push_back({locate(module, inst), "this access has the same fault"});
    }

    void proposeFix(Cause& cause, bool mayMissBarrier) const {
        const Fault& race = cause.lead.fault;
        Diagnostic& finding = cause.lead.diagnostic;
        // The executor's own advice is right for two workgroups, and for one store that several invocations make.
        const bool isOneGroup = race.first.invocation.workgroup == race.second->invocation.workgroup;
        if (race.harmless == execute::Harmless::GuessForAtomic) return;
        if (cause.mends.empty() && (!isOneGroup || race.first.inst == race.second->inst)) return;
        for (const BarrierPlaces::Place& place : cause.mends) finding.proposals.push_back(place.proposal);
        if (places.isInOneStatement(race)) {
            finding.fix = "no barrier can part an update in place: load into a local variable, put a barrier where all "
                          "invocations pass, and then store; or update it atomically";
        } else if (cause.mends.empty() && mayMissBarrier) {
            finding.fix =
                "first mend the barrier that some invocations miss; then put another between the two accesses";
        } else if (cause.mends.empty()) {
            finding.fix =
                "no place between the two accesses is passed by all invocations: close the branch or the loop "
                "after the first, put a barrier there, and open it again for the second";
        } else {
            const BarrierProposal& best = finding.proposals[0];
            const bool isAtEnd = best.place == BarrierProposal::Place::EndOfLoopBody;
            const char* barrier = best.memory == BarrierProposal::Memory::Buffer  ? "a barrier that orders buffers"
                                  : best.memory == BarrierProposal::Memory::Image ? "a barrier that orders images"
                                                                                  : "a barrier for shared memory";
            finding.fix = fmt::format("put {} {} {}; in a source, 'muster check --fix' does that", barrier,
                                      isAtEnd ? "at the end of the loop at" : "before", spellPlace(best.location));
        }
    }

    std::string identityOf(const std::string& rule, const Fault& fault) const {
        const auto nameOfEvent = [&](const execute::Event& event) {
            const Access* access = accessOf(kernel, event);
            return stableNameOf(module, event.inst) + (access == nullptr ? "" : access->writes ? " writes" : " reads");
        };
        const std::string first = nameOfEvent(fault.first);
        const std::string second = fault.kind == FaultKind::Race ? nameOfEvent(*fault.second) : "";
        const Id variable = fault.place->variable;
        return fmt::format("{}\n{}\n{}\n{}\n{}", rule, view::EntryPoint{module, kernel.entryPoint}.name(),
                           variable != Id::None ? analysis::displayName(module, variable) : "", std::min(first, second),
                           std::max(first, second));
    }

    const Kernel& kernel;
    const Module& module;
    const BarrierPlaces& places;
    const std::vector<uint32_t>& triedSizes;
    std::vector<Cause> causes;
};

} // namespace

bool Shown::isSameAs(const Fault& other) const {
    return isHarmless() == (other.harmless != execute::Harmless::No) && isAtSamePlace(other);
}

bool Shown::isAtSamePlace(const Fault& other) const {
    if (other.kind != fault.kind) return false;
    if (fault.kind != FaultKind::Race) return other.first.inst == fault.first.inst;
    return std::minmax(other.first.inst, other.second->inst) == std::minmax(fault.first.inst, fault.second->inst);
}

bool Shown::isInSharedMemory() const {
    return fault.place->memory == execute::MemoryKind::Shared || fault.place->memory == execute::MemoryKind::Payload;
}

std::vector<Shown> mergeByCause(const Kernel& kernel, const BarrierPlaces& places, std::vector<Shown> shown,
                                const std::vector<uint32_t>& triedSizes, bool mayMissBarrier) {
    // A cause is led by its worst symptom.
    std::ranges::stable_sort(shown, {}, [&](const Shown& each) {
        return std::tuple(each.isHarmless(), !showsAtCommonSizes(each, triedSizes), each.fault.kind);
    });
    Merger merger(kernel, places, triedSizes);
    for (Shown& each : shown) merger.add(std::move(each));
    return merger.finish(mayMissBarrier);
}

} // namespace muster::races
