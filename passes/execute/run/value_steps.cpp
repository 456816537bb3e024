// The steps that touch only slots.
#include "ir/types.hpp"
#include "passes/execute/run/workgroup.hpp"

#include <algorithm>

namespace muster::execute {

void Workgroup::execute(const Step& step) {
    switch (step.action) {
    case Action::Compute: return compute(step);
    case Action::Copy:
        for (uint32_t i = 0; i < step.count; ++i) registers.copy(step.result + i, step.in[0] + i);
        return;
    case Action::Undefine: {
        const bool isLocal = isVariable(code.module.op(step.inst));
        const Taint taint =
            faults.suspect({.kind = isLocal ? FaultKind::UninitializedLocal : FaultKind::UndefinedResult,
                            .first = stampOf(step, active.front())});
        for (uint32_t i = 0; i < step.count; ++i) {
            registers.setUniform(step.result + i, 0);
            registers.setActiveTaints(step.result + i, taint);
        }
        return;
    }
    case Action::Consume: return consume(step, step.in[0], Use::Stored);
    case Action::ExpectUniform: return expectUniform(step);
    case Action::Index: return index(step);
    case Action::LoadLocal:
    case Action::StoreLocal: return moveLocal(step);
    case Action::Load: return load(step);
    case Action::Store: return store(step);
    case Action::Atomic: return atomic(step);
    case Action::ArrayLength: return arrayLength(step);
    case Action::Fence: return ordering.fence(active, step.semantics);
    case Action::SubgroupBarrier: return ordering.subgroupBarrier(active, step.semantics);
    case Action::Barrier:
    case Action::Rendezvous: return passBarrier(step);
    case Action::Reduce:
    case Action::InclusiveScan:
    case Action::ExclusiveScan: return scan(step);
    case Action::Shuffle:
    case Action::BroadcastFirst: return shuffle(step);
    case Action::Ballot: return ballot(step);
    case Action::MultiplyMatrices: return multiplyMatrices(step);
    case Action::ReadTexel: return readTexel(step);
    case Action::WriteTexel: return writeTexel(step);
    case Action::PointToTexel: return pointToTexel(step);
    case Action::MeasureImage: return measureImage(step);
    case Action::Sample: return sample(step);
    case Action::Ask: return ask(step, step.detail);
    default: throw Halt{Ending::Lacking, step.inst};
    }
}

Stamp Workgroup::stampOf(const Step& step, uint32_t lane) const {
    Stamp stamp{firstThread + lane, ordering.now(), static_cast<uint32_t>(&step - code.steps.data())};
    uint32_t loop = code.blocks[step.block].loop;
    const uint32_t bits = loop != none ? bitsPerTurn(code.loops[loop].depth) : 0;
    for (uint32_t level = 0; loop != none && level < maxLoopsInStamp; ++level, loop = code.loops[loop].outer)
        if (turns[loop] <= widthMask(bits)) stamp.turns |= turns[loop] << (level * bits);
    return stamp;
}

void Workgroup::consume(const Step& step, Slot slot, Use use) {
    if (!registers.isTainted(slot)) return;
    for (const uint32_t lane : active)
        if (const Taint taint = registers.taintOf(slot, lane)) faults.noteUse(taint, stampOf(step, lane), use);
}

void Workgroup::applyTaints(Slot slot) {
    for (const auto& [lane, taint] : pendingTaints)
        registers.setTaint(slot, lane, faults.join(registers.taintOf(slot, lane), taint));
    pendingTaints.clear();
}

Taint Workgroup::undefined(const Step& step, uint32_t lane) {
    return faults.suspect({.kind = FaultKind::UndefinedResult, .first = stampOf(step, lane)});
}

void Workgroup::compute(const Step& step) {
    bool isUniform = true;
    bool isTainted = false;
    for (uint32_t i = 0; i < step.count; ++i) {
        isUniform &= registers.isUniform(step.in[i]);
        isTainted |= registers.isTainted(step.in[i]);
    }
    bool isDefined = true;
    if (isUniform) {
        const auto bits = [&](uint32_t i) { return registers.get(step.in[i], 0); };
        uint64_t result = 0;
        isDefined = applyOnce(step.kernel, step.format, {bits(0), bits(1), bits(2), bits(3)}, result);
        registers.setUniform(step.result, result);
    } else {
        const auto lanes = [&](uint32_t i) { return registers.read(step.in[i]); };
        const uint64_t *a = lanes(0), *b = lanes(1), *c = lanes(2), *d = lanes(3);
        uint64_t* results = registers.write(step.result);
        for (const auto [first, count] : active.runs)
            isDefined &=
                apply(step.kernel, step.format, {a + first, b + first, c + first, d + first}, results + first, count);
    }
    if (isTainted) spreadTaints(step);
    if (!isDefined) noteUndefinedResults(step);
}

void Workgroup::spreadTaints(const Step& step) {
    const uint64_t decisive = step.spread == Step::Spread::UnlessOtherIsZero ? 0 : widthMask(step.format.width);
    for (const uint32_t lane : active) {
        const auto taintOf = [&](uint32_t i) { return registers.taintOf(step.in[i], lane); };
        const auto decides = [&](uint32_t i) { return taintOf(i) == 0 && registers.get(step.in[i], lane) == decisive; };
        Taint taint = 0;
        if (step.spread == Step::Spread::ByChosenSide)
            taint = faults.join(taintOf(0), taintOf(registers.get(step.in[0], lane) != 0 ? 1 : 2));
        else if (step.spread == Step::Spread::Always || (!decides(0) && !decides(1)))
            for (uint32_t i = 0; i < step.count; ++i) taint = faults.join(taint, taintOf(i));
        registers.setTaint(step.result, lane, taint);
    }
}

void Workgroup::noteUndefinedResults(const Step& step) {
    if (faults.isSettled(step.whenUndefined, stampOf(step, 0).step)) return;
    for (const uint32_t lane : active) {
        const auto bits = [&](uint32_t i) { return registers.get(step.in[i], lane); };
        uint64_t result = 0;
        // An operand that is suspect itself is the better explanation.
        if (registers.taintOf(step.result, lane) != 0 ||
            applyOnce(step.kernel, step.format, {bits(0), bits(1), bits(2), bits(3)}, result))
            continue;
        const Incident incident{.kind = step.whenUndefined,
                                .first = stampOf(step, lane),
                                .index = signExtend(bits(1), step.format.secondWidth),
                                .length = step.format.width};
        if (incident.kind == FaultKind::ZeroDivisor || incident.kind == FaultKind::Overflow)
            return faults.report(incident);
        registers.setTaint(step.result, lane, faults.suspect(incident));
    }
}

uint64_t Workgroup::indexOnce(const Step& step, const Indexing& indexing, uint32_t lane, uint64_t pointer,
                              int64_t number) {
    using Kind = Indexing::Kind;
    if (pointer == spoiledPointer || (pointer == 0 && indexing.kind != Kind::Address)) return pointer;
    const bool hasView = indexing.kind == Kind::Memory || indexing.kind == Kind::Descriptor;
    const View& view = run.memory.view(hasView ? pointer >> offsetBits : 0);
    const uint64_t start = (pointer & offsetMask) + indexing.before;
    uint64_t length = indexing.length;
    if (length == 0 && indexing.kind == Kind::Descriptor && view.variable != none)
        length = run.memory.boundElements(view);
    bool isInside = !indexing.isChecked || length == 0 || static_cast<uint64_t>(number) < length;
    if (indexing.isChecked && length == 0 && indexing.kind == Kind::Memory && view.storage != nullptr &&
        !view.storage->isMadeUp) {
        // The last element may lack its padding. If it lacks more, the access will tell.
        const uint64_t bytes = view.size - std::min(start, view.size);
        const uint64_t stride = std::max<uint64_t>(indexing.stride, 1);
        length = bytes / stride;
        isInside = static_cast<uint64_t>(number) < length + (bytes % stride != 0 ? 1 : 0);
    }
    if (!isInside) {
        const Fault::Bound bound = indexing.kind == Kind::Descriptor ? Fault::Bound::Descriptors
                                   : indexing.length == 0            ? Fault::Bound::RuntimeArray
                                                                     : Fault::Bound::FixedArray;
        taintLater(lane,
                   faults.suspect(
                       {.kind = FaultKind::OutOfBounds,
                        .bound = bound,
                        .first = stampOf(step, lane),
                        .view = indexing.kind == Kind::Address ? run.memory.viewOfAddress(pointer).number : view.number,
                        .indexing = step.detail,
                        .offset = start,
                        .index = number,
                        .length = length}));
        return spoiledPointer;
    }
    if (indexing.kind == Kind::Descriptor)
        return uint64_t{run.memory.elementOf(view, static_cast<uint32_t>(number)).number} << offsetBits |
               (indexing.after & offsetMask);
    const uint64_t moved = pointer + indexing.before + static_cast<uint64_t>(number) * indexing.stride + indexing.after;
    return hasView ? (pointer & ~offsetMask) | (moved & offsetMask) : moved;
}

void Workgroup::index(const Step& step) {
    const Indexing& indexing = code.indexings[step.detail];
    const auto [pointerSlot, numberSlot] = std::pair{step.in[0], step.in[1]};
    const uint32_t width = indexing.indexWidth;
    const uint64_t common = registers.get(pointerSlot, active.front());
    if (registers.isUniform(pointerSlot) && registers.isUniform(numberSlot)) {
        registers.setUniform(step.result, indexOnce(step, indexing, active.front(), common,
                                                    signExtend(registers.get(numberSlot, 0), width)));
        if (!pendingTaints.empty()) registers.setActiveTaints(step.result, pendingTaints.front().second);
        pendingTaints.clear();
    } else {
        // Below this, an index needs no second look. That holds for pointers into the same view as the first.
        uint64_t safeLength = indexing.length;
        const uint64_t region = common >> offsetBits;
        const bool isRuntime =
            indexing.length == 0 && indexing.kind == Indexing::Kind::Memory && registers.isUniform(pointerSlot);
        if (const uint64_t size = std::min(run.memory.view(region).size, offsetMask / 2),
            start = (common & offsetMask) + indexing.before;
            isRuntime && start < size && indexing.stride != 0)
            safeLength = (size - start) / indexing.stride;
        if (indexing.kind == Indexing::Kind::Descriptor || common == spoiledPointer) safeLength = 0;
        const uint64_t* pointers = registers.read(pointerSlot);
        const uint64_t* numbers = registers.read(numberSlot);
        uint64_t* results = registers.write(step.result);
        const uint64_t offset = indexing.before + indexing.after;
        const uint64_t stride = indexing.stride;
        for (const uint32_t lane : active) {
            const int64_t number = signExtend(numbers[lane], width);
            const uint64_t moved = pointers[lane] + offset + static_cast<uint64_t>(number) * stride;
            const bool isPlain = static_cast<uint64_t>(number) < safeLength && pointers[lane] != 0 &&
                                 pointers[lane] >> offsetBits == region && moved >> offsetBits == region;
            results[lane] = isPlain ? moved : indexOnce(step, indexing, lane, pointers[lane], number);
        }
        applyTaints(step.result);
    }
    if (!registers.isTainted(pointerSlot) && !registers.isTainted(numberSlot)) return;
    for (const uint32_t lane : active) {
        // An index that is suspect itself is the better explanation.
        const Taint inherited = faults.join(registers.taintOf(pointerSlot, lane), registers.taintOf(numberSlot, lane));
        if (inherited != 0) registers.setTaint(step.result, lane, inherited);
    }
}

void Workgroup::moveLocal(const Step& step) {
    const bool isLoad = step.action == Action::LoadLocal;
    const auto isValid = [&](uint64_t pointer) {
        return pointer != 0 && pointer < registers.size() && step.count <= registers.size() - pointer;
    };
    consume(step, step.in[0], Use::Address);
    for (uint32_t i = 0; i < step.count; ++i) {
        if (registers.isUniform(step.in[0])) {
            const uint64_t pointer = registers.get(step.in[0], 0);
            const Slot slot = isValid(pointer) ? static_cast<Slot>(pointer) + i : zeroSlot;
            if (isLoad) registers.copy(step.result + i, slot);
            if (!isLoad && slot != zeroSlot) registers.copy(slot, step.in[1] + i);
            continue;
        }
        for (const uint32_t lane : active) {
            const uint64_t pointer = registers.get(step.in[0], lane);
            const Slot slot = isValid(pointer) ? static_cast<Slot>(pointer) + i : zeroSlot;
            const Slot source = isLoad ? slot : step.in[1] + i;
            if (isLoad || slot != zeroSlot)
                registers.set(isLoad ? step.result + i : slot, lane, registers.get(source, lane),
                              registers.taintOf(source, lane));
        }
    }
}

void Workgroup::expectUniform(const Step& step) {
    for (Slot slot = step.in[0]; slot < step.in[0] + step.count; ++slot)
        for (const uint32_t lane : active)
            if (registers.get(slot, lane) != registers.get(slot, active.front()))
                throw Halt{Ending::NotUniform, step.inst};
}

Question Workgroup::questionOf(const Step& step, Question::Kind kind, Id type, const View& view) const {
    const uint32_t loop = code.blocks[step.block].loop;
    return {.kind = kind,
            .inst = step.inst,
            .type = type,
            .memory = view.memory,
            .variable = view.variable != none ? code.variables[view.variable].declared.variable : Id::None,
            .element = view.element,
            .turn = loop != none ? turns[loop] : 0};
}

void Workgroup::ask(const Step& step, uint32_t request) {
    if (!run.dispatch.makeUp) throw Halt{Ending::Lacking, step.inst};
    const Request& wanted = code.requests[request];
    Question question = questionOf(step, Question::Kind::Result, Id::None, View{.memory = MemoryKind::Local});
    question.variable = wanted.variable;
    for (const uint32_t lane : active) {
        Taint taint = 0;
        question.offset = wanted.isPersonal ? mixIntoHash(firstThread + lane + 1, question.turn) : 0;
        for (const Slot operand : wanted.operands) {
            question.offset = mixIntoHash(question.offset + 1, registers.get(operand, lane));
            taint = faults.join(taint, registers.taintOf(operand, lane));
        }
        for (question.component = 0; question.component < step.count; ++question.component) {
            question.type = wanted.types[question.component];
            const uint32_t width = bitWidth(code.module, question.type);
            registers.set(step.result + question.component, lane,
                          width != 0 ? run.dispatch.makeUp(question) & widthMask(width) : 0, taint);
        }
    }
}

} // namespace muster::execute
