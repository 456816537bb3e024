#include "passes/check/races/prover/pending.hpp"

#include "passes/check/races/prover/feasibility.hpp"

#include <algorithm>
#include <array>

namespace muster::races {

using analysis::Reach;

PendingAccesses::PendingAccesses(Terms& known, Budget& steps, uint32_t lanesOfSubgroup)
    : terms(known), budget(steps), subgroupSize(lanesOfSubgroup) {}

void PendingAccesses::add(Batch batch) {
    budget.spend(4 * batch.touches.size());
    batch.time = clock++;
    if (!batch.touches.empty()) batches.push_back(std::move(batch));
}

PendingAccesses::Step PendingAccesses::follow(const Step& earlier, const Mask& active) {
    Step step = earlier;
    for (size_t lane = 0; lane < step.guards.size(); ++lane)
        step.guards[lane] = terms.guards.both(step.guards[lane], active[lane]);
    return step;
}

// It takes a release, then an arrival and then a wait to order an access. `barrier()` is all three. If the release
// doesn't acquire too, an acquire must follow the wait.
void PendingAccesses::pass(const analysis::BarrierEffects& barrier, const Mask& active) {
    budget.spend(4 * active.size());
    const bool ordersShared = barrier.orders(analysis::Space::Shared) && barrier.memory >= Reach::Subgroup;
    const bool acquires = ordersShared && barrier.acquires;
    if (barrier.releases && ordersShared) {
        narrowRelease = {clock, active, !acquires};
        if (barrier.memory == Reach::Workgroup) wideRelease = narrowRelease;
    }
    if (barrier.execution == Reach::Workgroup && barrier.arrives) wideArrival = follow(wideRelease, active);
    const bool waits = barrier.execution == Reach::Workgroup && barrier.waits;
    if (waits) wideWait = follow(wideArrival, active);
    if (wideWait.needsAcquire ? acquires && barrier.memory == Reach::Workgroup : waits)
        retire(follow(wideWait, active));
    if (barrier.execution >= Reach::Subgroup && barrier.arrives && barrier.waits && !batches.empty() &&
        (acquires || !narrowRelease.needsAcquire))
        subgroupBarriers.push_back({follow(narrowRelease, active), clock++, oldestOrdered});
}

void PendingAccesses::forget(const Mask& stopped) { retire({clock, stopped}); }

void PendingAccesses::retire(const Step& step) {
    compare();
    for (Batch& batch : batches) {
        if (batch.time >= step.time) break;
        budget.spend(batch.touches.size());
        std::array<Guard, 3> latest{};
        for (Touch& touch : batch.touches) {
            const Guard passed = step.guards[touch.lane];
            if (latest[0] != touch.guard || latest[1] != passed)
                latest = {touch.guard, passed, terms.guards.without(touch.guard, passed)};
            touch.guard = latest[2];
        }
        std::erase_if(batch.touches, [](const Touch& touch) { return touch.guard == Guard::Never; });
    }
    std::erase_if(batches, [](const Batch& batch) { return batch.touches.empty(); });
    if (batches.empty()) subgroupBarriers.clear();
}

bool PendingAccesses::hasSurvivors(uint32_t from, uint32_t to, const Mask& active) {
    const bool goesOn = std::ranges::any_of(active, [](Guard guard) { return guard != Guard::Never; });
    return goesOn && std::ranges::any_of(batches, [&](const Batch& batch) {
               return batch.time >= from && batch.time < to &&
                      std::ranges::any_of(
                          batch.touches,
                          [&](const Touch& touch) {
                              return terms.guards.both(touch.guard, active[touch.lane]) != Guard::Never;
                          });
           });
}

void PendingAccesses::leaveLoop(uint32_t since, const Mask& guardsBeforeLoop) {
    for (Batch& batch : batches) {
        if (batch.time < since) continue;
        budget.spend(guardsBeforeLoop.size());
        if (batch.guardsBeforeLoop.empty()) batch.endOfLoop = clock;
        batch.guardsBeforeLoop = guardsBeforeLoop;
    }
}

uint32_t PendingAccesses::isolateSince(uint32_t time) {
    for (SubgroupBarrier& barrier : subgroupBarriers)
        if (barrier.time >= time) barrier.oldest = std::max(barrier.oldest, time);
    return std::exchange(oldestOrdered, std::max(oldestOrdered, time));
}

const OpenPairs& PendingAccesses::finish() {
    compare();
    return open;
}

bool PendingAccesses::mayConflict(const Batch& first, const Batch& second) const {
    return (first.writes || second.writes) && !(first.isAtomic && second.isAtomic) &&
           std::max(first.time, second.time) >= compared;
}

void PendingAccesses::compare() {
    std::map<uint32_t, std::vector<const Batch*>> byRegion;
    for (const Batch& batch : batches) byRegion[batch.region].push_back(&batch);
    for (const auto& [region, ofRegion] : byRegion) {
        if (ofRegion.back()->time < compared || std::ranges::none_of(ofRegion, &Batch::writes)) continue;
        compareNumbers(ofRegion);
        for (const Batch* unknown : ofRegion) {
            if (unknown->indices.empty()) continue;
            budget.spend(4 * ofRegion.size());
            for (const Batch* other : ofRegion) {
                const bool isSeenFromOther = !other->indices.empty() && other->time < unknown->time;
                if (isSeenFromOther || !mayConflict(*unknown, *other)) continue;
                const bool isFirst = unknown->time < other->time;
                compareOpen(isFirst ? *unknown : *other, isFirst ? *other : *unknown);
            }
        }
    }
    compared = clock;
}

// Addresses that are plain numbers meet in a table of the cells that are written, so this takes linear time.
void PendingAccesses::compareNumbers(const std::vector<const Batch*>& ofRegion) {
    const auto forEachTouch = [&](auto&& visit) {
        for (const Batch* batch : ofRegion)
            for (const Touch& touch : batch->touches)
                if (touch.indexCount == 0) visit(*batch, touch);
    };
    uint32_t boundaries = 0;
    uint32_t end = 0;
    forEachTouch([&](const Batch& batch, const Touch& touch) {
        boundaries |= touch.offset | batch.size;
        end = std::max(end, touch.offset + batch.size);
    });
    if (boundaries == 0) return;
    const uint32_t cellSize = boundaries & (0 - boundaries);

    struct Write {
        const Batch* batch;
        const Touch* touch;
        uint32_t next;
        bool isOfOneLane; ///< This one, and all that follow it.
    };
    std::vector<Write> writes(1);
    budget.spend(end / cellSize / 4);
    std::vector<std::array<uint32_t, 2>> latest(end / cellSize); // Plain, and atomic.
    forEachTouch([&](const Batch& batch, const Touch& touch) {
        if (!batch.writes) return;
        for (uint32_t cell = touch.offset / cellSize; cell < (touch.offset + batch.size) / cellSize; ++cell) {
            budget.spend(4);
            uint32_t& head = latest[cell][batch.isAtomic ? 1 : 0];
            const bool isOfOneLane = head == 0 || (writes[head].isOfOneLane && writes[head].touch->lane == touch.lane);
            writes.push_back({&batch, &touch, head, isOfOneLane && !batch.isCooperative});
            head = static_cast<uint32_t>(writes.size() - 1);
        }
    });
    forEachTouch([&](const Batch& batch, const Touch& touch) {
        for (uint32_t cell = touch.offset / cellSize; cell < (touch.offset + batch.size) / cellSize; ++cell) {
            budget.spend(1);
            for (const uint32_t head : {latest[cell][0], batch.isAtomic ? 0 : latest[cell][1]}) {
                for (uint32_t at = head; at != 0; at = writes[at].next) {
                    const Write& write = writes[at];
                    if (write.isOfOneLane && write.touch->lane == touch.lane && !batch.isCooperative) break;
                    budget.spend(2);
                    if (!mayConflict(batch, *write.batch)) continue;
                    if (write.batch->time <= batch.time)
                        comparePair(*write.batch, *write.touch, batch, touch);
                    else if (!batch.writes || batch.isAtomic != write.batch->isAtomic)
                        comparePair(batch, touch, *write.batch, *write.touch);
                }
            }
        }
    });
}

// Lanes often have the very same footprint, such as `list[my ticket]`. So each run of those is compared only once, and
// the guards, which cost more, are looked at only where the addresses may meet.
void PendingAccesses::compareOpen(const Batch& first, const Batch& second) {
    if (open.contains({first.inst, second.inst})) return;
    budget.spend(40 + 4 * (first.touches.size() + second.touches.size()));
    const std::vector<Run> others = runsOf(second);
    for (const Run& own : runsOf(first)) {
        budget.spend(others.size());
        for (const Run& other : others) {
            if (own.end <= other.begin || other.end <= own.begin) continue;
            if (&first == &second && other.touches.data() < own.touches.data()) continue;
            if (own.touches[0].indexCount + other.touches[0].indexCount == 0) continue;
            budget.spend(100);
            const auto overlap =
                findOverlap(terms, first.footprintOf(own.touches[0]), second.footprintOf(other.touches[0]));
            if (!overlap) continue;
            for (const Touch& a : own.touches)
                for (const Touch& b : other.touches)
                    if ((&first != &second || &a < &b) && comparePair(first, a, second, b, *overlap)) return;
        }
    }
}

std::vector<PendingAccesses::Run> PendingAccesses::runsOf(const Batch& batch) {
    std::vector<Run> runs;
    for (const Touch& touch : batch.touches) {
        const Footprint footprint = batch.footprintOf(touch);
        if (!runs.empty() && runs.back().touches[0].offset == touch.offset &&
            std::ranges::equal(batch.footprintOf(runs.back().touches[0]).indices, footprint.indices))
            runs.back().touches = {runs.back().touches.data(), runs.back().touches.size() + 1};
        else
            runs.push_back({{&touch, 1}, footprint.begin(), footprint.end()});
    }
    return runs;
}

/// Gives whether their instructions are an open pair now.
bool PendingAccesses::comparePair(const Batch& first, const Touch& a, const Batch& second, const Touch& b,
                                  const Overlap& overlap) {
    budget.spend(4);
    if (a.lane == b.lane && (&first == &second || !(first.isCooperative || second.isCooperative))) return false;
    if (open.contains({first.inst, second.inst})) return true;
    Guards& guards = terms.guards;
    const Guard together = guards.both(a.guard, guards.twin(b.guard));
    if (together == Guard::Never || areOrderedInSubgroup(first, a, second, b)) return false;
    const Guard condition = guards.both(possible, together);
    if (!isFeasible(terms, budget, condition, overlap[0])) return false;
    if (overlap[1] && !isFeasible(terms, budget, condition, overlap[1])) return false;
    open.emplace(std::pair(first.inst, second.inst), a.indexCount + b.indexCount != 0);
    return true;
}

// A subgroup barrier orders two accesses if it lies between them, and both lanes are certain to pass it.
bool PendingAccesses::areOrderedInSubgroup(const Batch& first, const Touch& a, const Batch& second, const Touch& b) {
    if (a.lane / subgroupSize != b.lane / subgroupSize ||
        std::max(first.lanesOfTouch, second.lanesOfTouch) > subgroupSize)
        return false;
    Guards& guards = terms.guards;
    for (auto barrier = std::ranges::lower_bound(subgroupBarriers, first.time, {}, &SubgroupBarrier::time);
         barrier != subgroupBarriers.end() && barrier->time < second.time; ++barrier) {
        budget.spend(2);
        if (first.time >= barrier->step.time || first.time < barrier->oldest) continue;
        const auto passes = [&](const Batch& batch, const Touch& touch, const Touch& other) {
            const bool isPastLoop = !batch.guardsBeforeLoop.empty() && barrier->time >= batch.endOfLoop;
            const Guard own = isPastLoop ? batch.guardsBeforeLoop[touch.lane] : touch.guard;
            const Guard given = guards.both(own, guards.publicPart(other.guard));
            const auto lane = barrier->step.guards.begin() + touch.lane;
            const auto lanes = std::min<ptrdiff_t>(batch.lanesOfTouch, barrier->step.guards.end() - lane);
            return std::all_of(lane, lane + lanes, [&](Guard passed) { return guards.implies(given, passed); });
        };
        if (passes(first, a, b) && passes(second, b, a)) {
            reliesOnReconvergence = true;
            return true;
        }
    }
    return false;
}

} // namespace muster::races
