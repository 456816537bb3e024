#include "passes/execute/run/race_detector.hpp"

#include <algorithm>
#include <span>

namespace muster::execute {
namespace {

bool isAtomic(const Step& step) { return step.action == Action::Atomic; }
uint64_t firstCell(const Access& access) { return access.offset >> access.storage.cellBits; }
uint64_t lastCell(const Access& access) { return (access.offset + access.bytes - 1) >> access.storage.cellBits; }

/// A cell's entries in one of a page's arrays, which is made if it isn't there.
template <class T>
T* entriesOf(T*& array, const Access& access, uint64_t cell, uint32_t perCell) {
    if (array == nullptr) array = access.storage.arena->allocate<T>(ShadowPage::cells * perCell);
    return array + cell % ShadowPage::cells * perCell;
}

/// Empty if the array isn't there.
std::span<Stamp> stampsOf(Stamp* array, uint64_t cell, uint32_t perCell) {
    return array != nullptr ? std::span(array + cell % ShadowPage::cells * perCell, perCell) : std::span<Stamp>();
}

Taint taintOfCell(const ShadowPage& page, uint64_t cell) {
    return page.taints != nullptr ? page.taints[cell % ShadowPage::cells] : 0;
}

void setTaintOfCell(const Access& access, ShadowPage& page, uint64_t cell, Taint taint) {
    if (access.storage.keepsTaints && taint != taintOfCell(page, cell))
        *entriesOf(page.taints, access, cell, 1) = taint;
}

} // namespace

RaceDetector::RaceDetector(const Code& source, const Ordering& order, FaultLog& log, Foresight& ahead,
                           DeviceMemory& device)
    : code(source), ordering(order), faults(log), foresight(ahead), memory(device) {}

// Any lane may be the one that moves an element of a cooperative matrix. Only where a matrix is stored over one that
// the same lanes moved, as `c += a * b` does, must that one be finished.
bool RaceDetector::isOneInvocation(const Stamp& earlier, const Stamp& later) const {
    if (earlier.thread != later.thread) return false;
    if (!code.hasCollectiveAccesses || code.lanes == 1) return true;
    const Step& second = code.steps[later.step];
    return code.steps[earlier.step].isCollective == second.isCollective &&
           (!second.isCollective || second.mode == AccessMode::Write);
}

inline bool RaceDetector::precedes(const Stamp& earlier, const Access& access) const {
    if (earlier.tick == 0) return true;
    if (isOfThisWorkgroup(earlier)) {
        if (earlier.tick < ordering.settled(access.view.space) || isOneInvocation(earlier, stampOf(access)))
            return true;
        if (earlier.tick == ordering.now()) return false;
    } else if (!code.hasSignals) {
        return false;
    }
    return earlier.tick < ordering.knownTo(access.lane).tickOf(earlier.thread, access.view.space);
}

/// A barrier that doesn't release a buffer or an image still makes the loads before it harmless.
uint32_t RaceDetector::supersededBelow(Space space) const {
    return std::max(ordering.settled(space), space == Space::Shared ? 0 : ordering.latestBarrier());
}

void RaceDetector::remember(Stamp* pair, const Access& access) const {
    const uint32_t below = supersededBelow(access.view.space);
    keepReader(pair, stampOf(access), code.laneBits, code.subgroupSize, [&](const Stamp& earlier) {
        return (isOfThisWorkgroup(earlier) && earlier.tick < below) || precedes(earlier, access);
    });
}

std::optional<QuickDetector> RaceDetector::quickly(const View& view, Storage& storage, uint32_t bytes) const {
    const bool signals = step->isPoll || (step->isCoherent && code.hasPolls);
    if (bytes != 1U << storage.cellBits || signals || foresight.isComplete || code.hasCollectiveAccesses ||
        !storage.rivals.empty() || !ordering.isEven(view.space))
        return std::nullopt;
    return QuickDetector{storage.allPages(),
                         start,
                         storage.cellBits,
                         code.laneBits,
                         code.subgroupSize,
                         ordering.settled(view.space),
                         supersededBelow(view.space),
                         storage.startsUnwritten};
}

Incident RaceDetector::raceOf(const Access& access, const Stamp& first, const Stamp& second, Harmless harmless) const {
    return {.harmless = harmless,
            .first = first,
            .second = second,
            .view = access.view.number,
            .offset = access.offset - access.view.base};
}

/// A race that does harm if the value is used. In a slice, the uses aren't all there to be seen.
Taint RaceDetector::suspectRace(const Access& access, const Stamp& first, const Stamp& second) {
    if (faults.isSettled(FaultKind::Race, first.step, second.step)) return 0;
    const Incident race = raceOf(access, first, second, code.isSliced ? Harmless::No : Harmless::ValueUnused);
    faults.report(race);
    return faults.suspect(race);
}

bool RaceDetector::isPolled(const Stamp& load, const Stamp& store) const {
    const Step& writer = code.steps[store.step];
    return (load.thread ^ store.thread) >> code.laneBits != 0 && code.steps[load.step].isPoll &&
           (writer.isCoherent || isAtomic(writer));
}

// The last workgroup to take a ticket often resets the counter with a plain store. It has seen the other atomics there,
// and has tested what it saw, so they are over.
bool RaceDetector::hasSeenAtomic(const Access& access, const ShadowPage& page, uint64_t cell,
                                 const Stamp& atomic) const {
    for (Stamp* array : {page.atomics, page.reads}) {
        for (const Stamp& own : stampsOf(array, cell, 2)) {
            if (own.tick == 0 || !isOfThisWorkgroup(own) || !isAtomic(code.steps[own.step]) ||
                !code.steps[own.step].isTested)
                continue;
            const bool isBefore = own.thread == stampOf(access).thread || own.tick < ordering.latestBarrier();
            if (isBefore && access.view.area == none && (!isOfThisWorkgroup(atomic) || own.thread == atomic.thread))
                return true;
        }
    }
    return false;
}

Foresight::Place RaceDetector::placeOf(const Access& access, uint64_t cell) const {
    return {access.storage.id, access.view.area != none ? start.thread : 0, cell};
}

Taint RaceDetector::readAfterWrite(const Access& access, const Stamp& store, uint64_t cell) {
    const Stamp now = stampOf(access);
    const auto rivals = access.storage.rivals.find(cell);
    const bool storedItToo = rivals != access.storage.rivals.end() && rivals->second.areEqual &&
                             rivals->second.firstThread == start.thread && rivals->second.lanes.contains(access.lane) &&
                             !isAtomic(code.steps[store.step]);
    if (!storedItToo && !isPolled(now, store)) return suspectRace(access, store, now);
    faults.report(raceOf(access, store, now, storedItToo ? Harmless::EqualValues : Harmless::PolledFlag));
    return 0;
}

Taint RaceDetector::readBeforeWrite(const Access& access, uint64_t cell) {
    const auto coming = foresight.stores.find(placeOf(access, cell));
    if (coming == foresight.stores.end()) return 0;
    const Stamp now = stampOf(access);
    Taint taint = 0;
    for (const Foresight::Store& store : coming->second) {
        const bool waitsForIt = access.view.space != Space::Shared && now.tick < store.latestBarrier;
        const bool isOrdered = (isOfThisWorkgroup(store.stamp) && (now.tick < store.settled || waitsForIt)) ||
                               precedes(store.stamp, access) || isOneInvocation(now, store.stamp) ||
                               now.tick < store.known.tickOf(now.thread, access.view.space);
        if (!isOrdered && !(isAtomic(*step) && isAtomic(code.steps[store.stamp.step])) && !isPolled(now, store.stamp))
            taint = faults.join(taint, suspectRace(access, now, store.stamp));
    }
    return taint;
}

inline Taint RaceDetector::checkRead(const Access& access, const ShadowPage& page, uint64_t cell) {
    Taint taint = 0;
    bool isWritten = false;
    for (const Stamp& store : stampsOf(page.writes, cell, 1)) {
        isWritten = store.tick != 0;
        if (!precedes(store, access))
            taint = step->mode == AccessMode::AtomicWrite ? writeAfterWrite(access, store)
                                                          : readAfterWrite(access, store, cell);
    }
    for (const Stamp& atomic : stampsOf(page.atomics, cell, 2)) {
        isWritten |= atomic.tick != 0;
        if (!isAtomic(*step) && !precedes(atomic, access) && !hasSeenAtomic(access, page, cell, atomic))
            taint = faults.join(taint, readAfterWrite(access, atomic, cell));
    }
    if (foresight.isComplete) taint = faults.join(taint, readBeforeWrite(access, cell));
    if (!isWritten && access.storage.startsUnwritten && taint == 0 && !step->isSkipped)
        return faults.suspect({.kind = FaultKind::UninitializedRead,
                               .first = stampOf(access),
                               .view = access.view.number,
                               .offset = access.offset});
    return faults.join(taint, taintOfCell(page, cell));
}

Taint RaceDetector::read(const Access& access) {
    Taint taint = 0;
    for (uint64_t cell = firstCell(access), last = lastCell(access); cell <= last; ++cell) {
        ShadowPage& page = access.storage.pageOf(cell);
        taint = faults.join(taint, checkRead(access, page, cell));
        remember(entriesOf(page.reads, access, cell, 2), access);
    }
    return taint;
}

void RaceDetector::foresee(const Access& access, const Stamp& load, uint64_t cell) {
    constexpr uint32_t maxForEachPair = 8192;
    constexpr size_t maxForEachCell = 16;
    constexpr size_t maxCells = 1 << 16;
    uint32_t& count = foresight.countBySteps[{load.step, start.step}];
    if (count >= maxForEachPair || (count > 0 && foresight.stores.size() >= maxCells)) return;
    std::vector<Foresight::Store>& stores = foresight.stores[placeOf(access, cell)];
    const Stamp now = stampOf(access);
    if (!stores.empty() && stores.back().stamp == now) return;
    if (stores.size() == maxForEachCell)
        stores.pop_back();
    else
        ++count;
    stores.push_back(
        {now, ordering.knownTo(access.lane), ordering.settled(access.view.space), ordering.latestBarrier()});
}

inline void RaceDetector::checkEarlierReads(const Access& access, const ShadowPage& page, uint64_t cell,
                                            bool isRepeated) {
    for (const Stamp& load : stampsOf(page.reads, cell, 2)) {
        if (precedes(load, access) || (isAtomic(*step) && isAtomic(code.steps[load.step])) ||
            faults.isSettled(FaultKind::Race, load.step, start.step))
            continue;
        const Stamp now = stampOf(access);
        const bool waitedForIt =
            access.view.space != Space::Shared && isOfThisWorkgroup(load) && load.tick < ordering.latestBarrier();
        const Harmless harmless = isRepeated            ? Harmless::EqualValues
                                  : waitedForIt         ? Harmless::BarrierAfterLoad
                                  : isPolled(load, now) ? Harmless::PolledFlag
                                  : code.isSliced       ? Harmless::No
                                                        : Harmless::ValueUnused;
        faults.report(raceOf(access, load, now, harmless));
        if (harmless == Harmless::ValueUnused && !foresight.isComplete) foresee(access, load, cell);
    }
}

/// The cell's value now depends on the order. In shared memory it may never be used.
Taint RaceDetector::writeAfterWrite(const Access& access, const Stamp& store) {
    const Stamp now = stampOf(access);
    if (access.storage.keepsTaints) return suspectRace(access, store, now);
    const bool isFlag = isPolled(now, store) || isPolled(store, now);
    faults.report(raceOf(access, store, now, isFlag ? Harmless::PolledFlag : Harmless::No));
    return 0;
}

/// Gives the taint that the cell has because of them.
Taint RaceDetector::checkEarlierStores(const Access& access, const ShadowPage& page, uint64_t cell, bool isEqual) {
    auto& all = access.storage.rivals;
    const Stamp& latest = page.writes[cell % ShadowPage::cells];
    auto found = all.find(cell);
    const bool racesWithFirst = found != all.end() && !precedes(found->second.first, access);
    const bool racesWithLatest = !precedes(latest, access);
    const auto entryBytes = static_cast<int64_t>(access.view.area == none ? sizeof(*found) + 4 * sizeof(void*) : 0);
    if (!racesWithFirst && !racesWithLatest) {
        if (found == all.end() || (isEqual && found->second.areEqual)) return 0;
        all.erase(found);
        memory.noteBookkeeping(-entryBytes);
        return 0;
    }
    // In a buffer, unequal stores are a fault at once, so nothing is left to find out about them.
    if (found == all.end() && !isEqual && !access.storage.keepsTaints) return writeAfterWrite(access, latest);
    if (found == all.end()) memory.noteBookkeeping(entryBytes);
    Storage::Rivals& rivals = all[cell];
    if (!racesWithFirst) rivals.first = latest;
    if (rivals.firstThread != start.thread) rivals.lanes = {};
    rivals.firstThread = start.thread;
    rivals.areEqual &= isEqual;
    rivals.lanes.insert(access.lane);
    if (isOfThisWorkgroup(latest)) rivals.lanes.insert(latest.thread - start.thread);
    const Stamp& rival = racesWithLatest ? latest : rivals.first;
    if (!(racesWithLatest ? isEqual : rivals.areEqual))
        return faults.join(taintOfCell(page, cell), writeAfterWrite(access, rival));
    faults.report(raceOf(access, rival, stampOf(access), Harmless::EqualValues));
    return taintOfCell(page, cell);
}

void RaceDetector::write(const Access& access, bool isEqual, Taint value) {
    Storage& storage = access.storage;
    for (uint64_t cell = firstCell(access), last = lastCell(access); cell <= last; ++cell) {
        ShadowPage& page = storage.pageOf(cell);
        Stamp& latest = *entriesOf(page.writes, access, cell, 1);
        Taint taint = value;
        bool isRepeated = false;
        if (!storage.rivals.empty() || !precedes(latest, access)) {
            taint = faults.join(taint, checkEarlierStores(access, page, cell, isEqual));
            const auto rivals = storage.rivals.find(cell);
            isRepeated = rivals != storage.rivals.end() && rivals->second.areEqual;
        }
        for (const Stamp& atomic : stampsOf(page.atomics, cell, 2))
            if (!precedes(atomic, access) && !hasSeenAtomic(access, page, cell, atomic))
                taint = faults.join(taint, writeAfterWrite(access, atomic));
        checkEarlierReads(access, page, cell, isRepeated);
        for (Stamp& atomic : stampsOf(page.atomics, cell, 2)) atomic = {};
        latest = stampOf(access);
        setTaintOfCell(access, page, cell, taint);
    }
}

Taint RaceDetector::update(const Access& access, Taint operand) {
    const bool replaces = step->kernel == nullptr && !step->comparesFirst;
    Taint result = 0;
    for (uint64_t cell = firstCell(access), last = lastCell(access); cell <= last; ++cell) {
        ShadowPage& page = access.storage.pageOf(cell);
        const Taint before = checkRead(access, page, cell);
        checkEarlierReads(access, page, cell, false);
        remember(entriesOf(page.atomics, access, cell, 2), access);
        const bool racesWithStore = page.writes != nullptr && !precedes(page.writes[cell % ShadowPage::cells], access);
        setTaintOfCell(access, page, cell, replaces && !racesWithStore ? operand : faults.join(before, operand));
        result = faults.join(result, before);
    }
    return result;
}

} // namespace muster::execute
