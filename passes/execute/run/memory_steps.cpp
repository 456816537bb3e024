// Loads, stores and atomics.
#include "ir/types.hpp"
#include "passes/execute/run/workgroup.hpp"

#include <algorithm>
#include <optional>

namespace muster::execute {

void Workgroup::beginAccess(const Step& step) {
    consume(step, step.in[0], Use::Address);
    races.begin(stampOf(step, 0));
    openedRegion = UINT64_MAX;
}

const View& Workgroup::boundView(uint64_t pointer) {
    const View& view = run.memory.view(pointer >> offsetBits);
    if (view.variable != none && view.storage == nullptr && view.area == none)
        throw Halt{Ending::Unbound, code.variables[view.variable].declared.variable};
    return view;
}

void Workgroup::open(uint64_t pointer, bool isAddress) {
    const View& view = pointer == spoiledPointer ? run.memory.view(0)
                       : isAddress               ? run.memory.viewOfAddress(pointer)
                                                 : boundView(pointer);
    opened = {&view, view.area != none ? &areas[view.area] : view.storage, view.base};
    openedRegion = pointer != spoiledPointer ? pointer >> offsetBits : UINT64_MAX;
}

/// Its storage is null if the access is dropped.
inline Workgroup::Location Workgroup::locate(const Step& step, uint32_t lane, uint64_t pointer, const Field& field) {
    if (pointer == spoiledPointer || (pointer == 0 && step.isCollective)) return {};
    if (pointer >> offsetBits != openedRegion) open(pointer, step.isAddress);
    const uint64_t offset = (pointer + field.offset) & offsetMask;
    if (offset + field.bytes <= opened.view->size) [[likely]]
        return {opened.view, opened.storage, opened.offset + offset};
    const Stamp stamp = stampOf(step, lane);
    faults.report({.kind = FaultKind::OutOfBounds,
                   .bound = Fault::Bound::Bytes,
                   .first = stamp,
                   .second = stamp,
                   .view = opened.view->number,
                   .offset = offset,
                   .index = signExtend(offset, offsetBits),
                   .length = opened.view->size});
    return {};
}

uint64_t Workgroup::readScalar(const Step& step, const Location& location, const Field& field) {
    uint64_t value = 0;
    if (location.storage->read(location.offset, field.bytes, value)) return value;
    constexpr uint64_t stepsToMakeUp = 40;
    run.spend(stepsToMakeUp);
    if (field.address == Field::Address::No) {
        const bool isTexel = location.view->memory == MemoryKind::Image;
        Question question =
            questionOf(step, isTexel ? Question::Kind::Texel : Question::Kind::Scalar, field.type, *location.view);
        question.offset = location.offset;
        if (isTexel) question.component = static_cast<uint32_t>(location.offset % madeUpTexelBytes / field.bytes);
        value = run.dispatch.makeUp(question) & widthMask(bitWidth(code.module, field.type));
    } else if (field.address != Field::Address::Low) {
        value = run.memory.addressAt(*location.storage, location.offset) >>
                (field.address == Field::Address::High ? 32 : 0);
    } else {
        value = 0;
    }
    location.storage->writeMadeUp(location.offset, field.bytes, value, false);
    location.storage->read(location.offset, field.bytes, value);
    return value;
}

void Workgroup::observe(const Step& step, const Access& access) const {
    const View& view = access.view;
    if (run.dispatch.disturbance && (step.mode == AccessMode::Write || step.mode == AccessMode::AtomicWrite)) {
        uint64_t hash = access.offset << 16 ^ access.storage.id;
        for (uint32_t byte = 0; byte < access.bytes; ++byte) {
            uint64_t bits = 0;
            access.storage.read(access.offset + byte, 1, bits);
            hash = (hash ^ hash >> 29 ^ bits << 8) * 0x9E3779B97F4A7C15 + 1;
        }
        (view.memory == MemoryKind::Shared ? run.writes.toShared : run.writes.toOthers) += hash ^ hash >> 32;
    }
    if (!run.dispatch.trace || run.foresight.isComplete) return;
    run.dispatch.trace({.inst = step.inst,
                        .mode = step.mode,
                        .workgroup = workgroupId,
                        .localIndex = access.lane,
                        .memory = view.memory,
                        .variable = view.variable != none ? code.variables[view.variable].declared.variable : Id::None,
                        .element = view.element,
                        .offset = access.offset - view.base,
                        .bytes = access.bytes});
}

void Workgroup::sendSignal(const Step& step, const Access& access, bool continues) {
    auto& signals = access.storage.signals;
    const auto bytesOf = [&](const Signal& signal) {
        constexpr size_t entryBytes = 192;
        return access.view.area == none ? static_cast<int64_t>(entryBytes + signal.toDevice.bytes()) : 0;
    };
    if (const auto ended = continues ? signals.end() : signals.find(access.offset); ended != signals.end()) {
        run.memory.noteBookkeeping(-bytesOf(ended->second));
        signals.erase(ended);
    }
    if (step.semantics.released == 0 && !ordering.hasReleased(access.lane)) return;
    constexpr uint64_t clockSteps = 256;
    run.spend(clockSteps);
    const auto [entry, isNew] = signals.try_emplace(access.offset);
    const int64_t before = isNew ? 0 : bytesOf(entry->second);
    ordering.send(entry->second, access.lane, step.semantics);
    run.memory.noteBookkeeping(bytesOf(entry->second) - before);
}

void Workgroup::observeSignal(const Step& step, const Access& access) {
    if (access.storage.signals.empty()) return;
    const auto found = access.storage.signals.find(access.offset);
    if (found != access.storage.signals.end()) ordering.observe(found->second, access.lane, step.semantics.acquired);
}

Taint Workgroup::noteRead(const Step& step, const Access& access) {
    if (run.isObserved) observe(step, access);
    if (!access.storage.isWatched) return 0;
    const Taint taint = races.read(access);
    if (step.isPoll) observeSignal(step, access);
    return taint;
}

void Workgroup::noteWrite(const Step& step, const Access& access, bool isEqual, Taint value) {
    if (run.isObserved) observe(step, access);
    if (value != 0 && !access.storage.keepsTaints) faults.noteUse(value, stampOf(step, access.lane), Use::Stored);
    if (!access.storage.isWatched) return;
    races.write(access, isEqual && !step.isSkipped, value);
    if (step.isCoherent && code.hasPolls) sendSignal(step, access, false);
}

/// Whether the field lies, for all active lanes, within one view of real memory. That is then `opened`.
bool Workgroup::openForAll(const Step& step, const Field& field) {
    const uint64_t* pointers = registers.read(step.in[0]);
    const uint64_t first = pointers[active.front()];
    if (first >> offsetBits == 0 || run.isObserved) return false;
    open(first, step.isAddress);
    if (opened.storage == nullptr || opened.storage->isMadeUp || opened.view->size < field.offset + field.bytes)
        return false;
    // A pointer into another view is further from this one's start than its size, in either direction.
    const uint64_t start = first & ~offsetMask;
    uint64_t furthest = 0;
    for (const uint32_t lane : active) furthest = std::max(furthest, pointers[lane] - start);
    return furthest <= opened.view->size - field.offset - field.bytes;
}

void Workgroup::loadFromOpened(const Step& step, const Field& field, Slot result) {
    Storage& storage = *opened.storage;
    const uint64_t* pointers = registers.read(step.in[0]);
    const uint64_t start = opened.offset + field.offset;
    const uint32_t bytes = field.bytes;
    const std::byte* data = storage.bytes.data() + start;
    if (registers.isUniform(step.in[0])) {
        registers.setUniform(result, readBits(data + (pointers[active.front()] & offsetMask), bytes));
    } else {
        uint64_t* results = registers.write(result);
        for (const uint32_t lane : active) results[lane] = readBits(data + (pointers[lane] & offsetMask), bytes);
    }
    if (!storage.isWatched) return;
    const std::optional<QuickDetector> quick = races.quickly(*opened.view, storage, bytes);
    for (const uint32_t lane : active) {
        const uint64_t offset = start + (pointers[lane] & offsetMask);
        if (!quick || !quick->read(offset, lane))
            taintLater(lane, noteRead(step, {*opened.view, storage, offset, bytes, lane}));
    }
}

void Workgroup::load(const Step& step) {
    beginAccess(step);
    for (uint32_t i = 0; i < step.count; ++i) {
        const Field& field = code.fields[step.detail + i];
        const Slot result = step.result + i;
        const auto note = [&](const Location& from, uint32_t lane) {
            taintLater(lane, noteRead(step, {*from.view, *from.storage, from.offset, field.bytes, lane}));
        };
        if (openForAll(step, field)) {
            loadFromOpened(step, field, result);
        } else if (registers.isUniform(step.in[0])) {
            const Location from = locate(step, active.front(), registers.get(step.in[0], 0), field);
            registers.setUniform(result, from.storage != nullptr ? readScalar(step, from, field) : 0);
            if (from.storage != nullptr && (from.storage->isWatched || run.isObserved))
                for (const uint32_t lane : active) note(from, lane);
        } else {
            uint64_t* results = registers.write(result);
            for (const uint32_t lane : active) {
                const Location from = locate(step, lane, registers.get(step.in[0], lane), field);
                results[lane] = from.storage != nullptr ? readScalar(step, from, field) : 0;
                if (from.storage != nullptr) note(from, lane);
            }
        }
        applyTaints(result);
    }
}

void Workgroup::storeOnce(const Step& step, const Location& to, const Field& field, Slot value, uint32_t lane) {
    const uint64_t bits = registers.get(value, lane);
    uint64_t before = 0;
    const bool isEqual = to.storage->read(to.offset, field.bytes, before) && before == bits;
    to.storage->write(to.offset, field.bytes, bits);
    noteWrite(step, {*to.view, *to.storage, to.offset, field.bytes, lane}, isEqual, registers.taintOf(value, lane));
}

void Workgroup::storeInOpened(const Step& step, const Field& field, Slot value) {
    Storage& storage = *opened.storage;
    const uint64_t* pointers = registers.read(step.in[0]);
    const uint64_t* values = registers.read(value);
    const uint64_t start = opened.offset + field.offset;
    const uint32_t bytes = field.bytes;
    std::byte* data = storage.bytes.data();
    const std::optional<QuickDetector> quick =
        storage.isWatched && !registers.isTainted(value) ? races.quickly(*opened.view, storage, bytes) : std::nullopt;
    bool isQuick = quick.has_value();
    for (const uint32_t lane : active) {
        const uint64_t offset = start + (pointers[lane] & offsetMask);
        if (isQuick && quick->write(offset, lane)) {
            writeBits(data + offset, bytes, values[lane]);
        } else {
            storeOnce(step, {opened.view, &storage, offset}, field, value, lane);
            isQuick &= storage.rivals.empty();
        }
    }
}

void Workgroup::store(const Step& step) {
    beginAccess(step);
    for (uint32_t i = 0; i < step.count; ++i) {
        const Field& field = code.fields[step.detail + i];
        if (openForAll(step, field)) {
            storeInOpened(step, field, step.in[1] + i);
            continue;
        }
        for (const uint32_t lane : active)
            if (const Location to = locate(step, lane, registers.get(step.in[0], lane), field); to.storage != nullptr)
                storeOnce(step, to, field, step.in[1] + i, lane);
    }
}

void Workgroup::atomic(const Step& step) {
    beginAccess(step);
    if (step.semantics.released != 0) ordering.advance();
    for (uint32_t i = 0; i < step.count; ++i) {
        const Field& field = code.fields[step.detail + i];
        const Slot operandSlot = step.mode == AccessMode::AtomicRead ? zeroSlot : step.in[1] + (step.count > 1 ? i : 0);
        uint64_t* results = registers.write(step.result + i);
        for (const uint32_t lane : active) {
            const Location at = locate(step, lane, registers.get(step.in[0], lane), field);
            results[lane] = at.storage != nullptr ? readScalar(step, at, field) : 0;
            if (at.storage == nullptr) continue;
            const Access access{*at.view, *at.storage, at.offset, field.bytes, lane};
            const bool writes = step.mode == AccessMode::AtomicWrite &&
                                (!step.comparesFirst || results[lane] == registers.get(step.in[2], lane));
            uint64_t value = registers.get(operandSlot, lane);
            if (step.kernel != nullptr) applyOnce(step.kernel, step.format, {results[lane], value, 0, 0}, value);
            if (writes) at.storage->write(at.offset, field.bytes, value);

            const Taint operand =
                faults.join(registers.taintOf(operandSlot, lane), registers.taintOf(step.in[2], lane));
            if (operand != 0 && !at.storage->keepsTaints) faults.noteUse(operand, stampOf(step, lane), Use::Stored);
            if (run.isObserved) observe(step, access);
            if (!at.storage->isWatched) continue;
            taintLater(lane, step.mode == AccessMode::AtomicRead ? races.read(access) : races.update(access, operand));
            const bool isStore = code.module.op(step.inst) == OpAtomicStore;
            if (!isStore) observeSignal(step, access);
            if (writes) sendSignal(step, access, !isStore);
        }
        applyTaints(step.result + i);
    }
}

void Workgroup::arrayLength(const Step& step) {
    const Indexing& array = code.indexings[step.detail];
    const Id type = code.module.type(step.inst);
    consume(step, step.in[0], Use::Address);
    const auto lengthAt = [&](uint32_t lane) {
        const View& view = boundView(registers.get(step.in[0], lane));
        const bool isMadeUp = view.storage != nullptr && view.storage->isMadeUp;
        const uint64_t length = isMadeUp
                                    ? run.dispatch.makeUp(questionOf(step, Question::Kind::ArrayLength, type, view))
                                    : (view.size - std::min(view.size, array.before)) / array.stride;
        return length & widthMask(bitWidth(code.module, type));
    };
    if (registers.isUniform(step.in[0])) return registers.setUniform(step.result, lengthAt(0));
    for (const uint32_t lane : active) registers.set(step.result, lane, lengthAt(lane), 0);
}

} // namespace muster::execute
