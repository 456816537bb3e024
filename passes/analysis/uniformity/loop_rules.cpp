// What stays the same while a loop runs, and what a loop waits for.
#include "ir/types.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"

#include <algorithm>

namespace muster::analysis {

constexpr size_t invarianceBudget = 64;

/// With `reads`, a read of memory that others may write counts as invariant, and is added there.
bool Uniformity::isInvariant(Part part, uint32_t loop, std::vector<Part>* reads) {
    std::vector<Part> pending{part};
    for (size_t next = 0; next < pending.size(); ++next) {
        const Part each = parts.resolve(pending[next]);
        if (module.op(module.parent(each.value)) != OpLabel || !cfg.contains(loop, cfg.blockOf(each.value))) continue;
        const Fact facts = factsOf(module, each.value);
        const Id target = isPlainRead(each.value) ? readTarget(module, each.value) : Id::None;
        const Space space = target != Id::None ? spaceOf(module, target) : Space::Other;
        bool isSteady = isPure(facts) || space == Space::Input || space == Space::Constant;
        if (reads != nullptr && isCommon(space)) {
            reads->push_back(each);
            isSteady = true;
        } else if (space == Space::Buffer && module.op(each.value) == OpLoad) {
            isSteady = anyWriteTo(each.value) == Id::None;
        }
        if (!isSteady || pending.size() > invarianceBudget) return false;
        module.forEachArg(each.value, [&](Id arg) {
            pending.push_back(has(facts, Fact::ElementWise) ? parts.operand(each, arg) : Part{arg});
        });
    }
    return true;
}

/// For a loop that can end only once memory has changed, the reads of that memory. Nothing for any other loop.
const std::optional<std::vector<Part>>& Uniformity::awaitedReads(uint32_t loop) {
    const auto [entry, isNew] = awaited.try_emplace(loop);
    if (!isNew || branches.latchOf(loop) == Cfg::none) return entry->second;
    std::vector<Part> reads;
    for (uint32_t block = loop; block < cfg[loop].merge; ++block) {
        const Id condition = branches.conditionOf(block);
        const bool mayLeave = condition != Id::None && reconvergence().splitAt(block).end >= cfg[loop].merge;
        if (mayLeave && !isInvariant({condition}, loop, &reads)) return entry->second;
    }
    return entry->second = std::move(reads);
}

bool Uniformity::neverEnds(uint32_t loop) {
    const auto& reads = awaitedReads(loop);
    return reads && std::all_of(reads->begin(), reads->end(), [&](Part part) {
               const Place place = placeRead(part);
               return !isOnDevice(place.space) && !writes().mayBeWrittenInPhase(writes().prepare(part, place));
           });
}

/// Whether a loop reads there again and again because it expects somebody else to write.
bool Uniformity::isPolled(Part read, bool expectsChange) {
    for (uint32_t loop = cfg[cfg.blockOf(read.value)].loop; loop != Cfg::none; loop = cfg.outerLoop(loop)) {
        if (expectsChange && branches.latchOf(loop) != Cfg::none) return true;
        const auto& reads = awaitedReads(loop);
        if (!reads || std::ranges::count(*reads, read.value, &Part::value) == 0) continue;
        // In `if (ticket >= jobs) return;`, it is the ticket that changes, and the loop sees to that itself.
        const auto isWrittenByLoop = [&](Part each) {
            const Id variable = basePointer(module, readTarget(module, each.value));
            const auto events = memory().events().begin();
            return anyWriteTo(each.value) != Id::None &&
                   std::any_of(events + memory().firstEventIn(loop), events + memory().firstEventIn(cfg[loop].merge),
                               [&](const Memory::Event& event) {
                                   return event.kind == Memory::Event::Write && event.target != Id::None &&
                                          basePointer(module, event.target) == variable;
                               });
        };
        if (std::ranges::none_of(*reads, isWrittenByLoop)) return true;
    }
    return false;
}

} // namespace muster::analysis
