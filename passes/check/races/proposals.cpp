// A barrier goes in front of something that holds the later access: its statement, a call that leads to it, or a branch
// or a loop around it. The outermost of those is best, since it runs least often and is the likeliest to be uniform.
//
//     tile[lane] = …;          the earlier access
//                              <- best
//     for (…) {
//                              <- would do, but runs in every turn
//         sum += tile[i];      the later access
//     }
//
// If the later access is in the next turn of a loop, the end of the loop's body is between them too.
#include "passes/check/races/proposals.hpp"

#include "ir/location.hpp"

#include <algorithm>
#include <utility>

namespace muster::races {

BarrierPlaces::BarrierPlaces(const Kernel& source, std::function<bool(uint32_t block)> isUniform)
    : module(source.module), cfg(source.cfg), runsTogether(std::move(isUniform)) {
    uint32_t position = 0;
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        positions[cfg[block].label] = ++position;
        for (const Id inst : module.children(cfg[block].label)) {
            positions[inst] = ++position;
            if (isVariable(module.op(inst))) continue;
            for (Id call = module[inst].inlinedAt; call != Id::None && firstOfCall.get(call) == Id::None;
                 call = module[call].inlinedAt)
                firstOfCall[call] = inst;
        }
    }
}

uint32_t BarrierPlaces::loopBetween(const execute::Fault& race) const {
    const auto& first = race.first.turns;
    const auto& second = race.second->turns;
    for (size_t i = 0; i < std::min(first.size(), second.size()) && first[i].header == second[i].header; ++i)
        if (first[i].turn != second[i].turn) return cfg.number(first[i].header);
    return Cfg::none;
}

bool BarrierPlaces::isInOneStatement(const execute::Fault& race) const {
    const Location first = locate(module, race.first.inst);
    const Location second = locate(module, race.second->inst);
    const bool isOneLine = first.line != 0 && first.line == second.line && first.file == second.file &&
                           module[race.first.inst].inlinedAt == module[race.second->inst].inlinedAt;
    // Two stores on one line are two statements.
    const bool isUpdate =
        race.first.mode == execute::AccessMode::Read && race.second->mode == execute::AccessMode::Write;
    return loopBetween(race) == Cfg::none && (race.first.inst == race.second->inst || (isOneLine && isUpdate));
}

bool BarrierPlaces::parts(const Place& place, const execute::Fault& race) const {
    if (race.first.invocation.workgroup != race.second->invocation.workgroup) return false;
    const bool isAfterFirst = positions.get(race.first.inst) < place.position;
    const bool isBeforeSecond = place.position <= positions.get(race.second->inst) &&
                                cfg.dominates(place.block, cfg.blockOf(race.second->inst));
    const uint32_t loop = loopBetween(race);
    if (loop == Cfg::none) return isAfterFirst && isBeforeSecond;
    if (!cfg.contains(loop, place.block) || place.position <= positions.get(cfg[loop].label)) return false;
    return isBeforeSecond || (isAfterFirst && cfg.dominates(place.block, cfg[loop].continueTarget));
}

std::vector<BarrierPlaces::Place> BarrierPlaces::between(const execute::Fault& race) const {
    if (isInOneStatement(race)) return {};
    using enum execute::MemoryKind;
    const execute::MemoryKind kind = race.place->memory;
    if (kind != Shared && kind != Payload && kind != Buffer && kind != Image) return {};
    const auto memory = kind == Buffer  ? BarrierProposal::Memory::Buffer
                        : kind == Image ? BarrierProposal::Memory::Image
                                        : BarrierProposal::Memory::Shared;
    std::vector<Place> places;
    const auto offer = [&](Id named, BarrierProposal::Place where, uint32_t block, Id before) {
        const Place place{{locate(module, named), where, memory}, block, positions.get(before)};
        if (parts(place, race) && runsTogether(block)) places.push_back(place);
    };
    const auto offerCalls = [&](Id inst) {
        for (Id call = module[inst].inlinedAt; call != Id::None; call = module[call].inlinedAt)
            offer(call, BarrierProposal::Place::BeforeStatement, cfg.blockOf(firstOfCall.get(call)),
                  firstOfCall.get(call));
    };
    const Id later = race.second->inst;
    offer(later, BarrierProposal::Place::BeforeStatement, cfg.blockOf(later), later);
    offerCalls(later);
    // An `if` that returns doesn't hold what follows it, but the invocations are still together in front of it.
    for (uint32_t block = cfg.blockOf(later); block != 0;) {
        block = cfg[block].dominator;
        const Id merge = module.mergeInstruction(cfg[block].label);
        const bool holdsIt = cfg.contains(block, cfg.blockOf(later));
        // The inliner's own constructs have no place in the source.
        if (merge == Id::None || module.origin(merge).op != module.op(merge) || (!holdsIt && !places.empty())) continue;
        if (cfg[block].isLoopHeader())
            offer(merge, BarrierProposal::Place::BeforeStatement, cfg[block].dominator, cfg[block].label);
        else
            offer(merge, BarrierProposal::Place::BeforeStatement, block, merge);
    }
    std::ranges::stable_sort(places, {}, &Place::position);

    if (const uint32_t loop = loopBetween(race); loop != Cfg::none) {
        const size_t before = places.size();
        const uint32_t end = cfg[loop].continueTarget;
        offer(module.mergeInstruction(cfg[loop].label), BarrierProposal::Place::EndOfLoopBody, end,
              module.terminator(cfg[end].label));
        std::rotate(places.begin(), places.begin() + static_cast<ptrdiff_t>(before), places.end());
    }
    return places;
}

} // namespace muster::races
