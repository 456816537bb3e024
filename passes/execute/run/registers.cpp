#include "passes/execute/run/registers.hpp"

#include <algorithm>

namespace muster::execute {

Registers::Registers(const Code& code, const ActiveLanes& running) : active(running), laneCount(code.lanes) {
    slots.reserve(code.slots.size());
    for (const SlotStart& start : code.slots)
        slots.push_back({.value = start.value,
                         .taint = start.isUndefined ? undefinedConstant : 0,
                         .isTemporary = start.isTemporary});
}

void Registers::allocate(Register& held) {
    constexpr size_t maxBytes = 256 << 20;
    if (arena.bytesInUse() > maxBytes) throw Halt{Ending::OutOfMemory};
    held.lanes = arena.allocate<uint64_t>(laneCount);
}

void Registers::fillActive(Register& held) {
    if (held.lanes == nullptr) allocate(held);
    held.isFilled = 4 * active.count >= laneCount;
    if (held.isFilled)
        std::fill_n(held.lanes, laneCount, held.value);
    else
        for (const auto [first, count] : active.runs) std::fill_n(held.lanes + first, count, held.value);
}

void Registers::makeVarying(Register& held) {
    if (held.lanes == nullptr) allocate(held);
    if (held.isUniform && !held.isFilled) std::fill_n(held.lanes, laneCount, held.value);
    held.isUniform = false;
}

Taint* Registers::taintsOf(Register& held) {
    if (held.taint == byLane) return held.taints;
    if (held.lanes == nullptr) allocate(held); // It minds the limit.
    if (held.taints == nullptr) held.taints = arena.allocate<Taint>(laneCount);
    std::fill_n(held.taints, laneCount, held.taint);
    held.taint = byLane;
    return held.taints;
}

bool Registers::hasActiveTaint(const Register& held) const {
    if (held.taint != byLane) return true;
    Taint any = 0;
    for (const auto [first, count] : active.runs)
        for (uint32_t lane = first; lane < first + count; ++lane) any |= held.taints[lane];
    return any != 0;
}

void Registers::setActiveTaints(Slot slot, Taint taint) {
    Register& held = slots[slot];
    if (canReplace(held)) held.taint = taint;
    if (held.taint == taint) return;
    Taint* taints = taintsOf(held);
    for (const auto [first, count] : active.runs) std::fill_n(taints + first, count, taint);
}

uint64_t* Registers::write(Slot slot) {
    Register& held = slots[slot];
    if (held.taint != 0) setActiveTaints(slot, 0);
    if (canReplace(held)) held.isUniform = false;
    if (held.isUniform || held.lanes == nullptr) makeVarying(held);
    return held.lanes;
}

void Registers::setUniform(Slot slot, uint64_t value) {
    Register& held = slots[slot];
    if (held.taint != 0) setActiveTaints(slot, 0);
    if (held.isUniform && held.value == value) return;
    if (canReplace(held)) {
        held.value = value;
        held.isUniform = true;
        held.isFilled = false;
        return;
    }
    makeVarying(held);
    for (const auto [first, count] : active.runs) std::fill_n(held.lanes + first, count, value);
}

void Registers::set(Slot slot, uint32_t lane, uint64_t value, Taint taint) {
    Register& held = slots[slot];
    if (held.isUniform) makeVarying(held);
    held.lanes[lane] = value;
    setTaint(slot, lane, taint);
}

void Registers::copy(Slot target, Slot source) {
    if (target == source) return;
    const Register& from = slots[source];
    if (from.isUniform) {
        setUniform(target, from.value);
    } else {
        uint64_t* lanes = write(target);
        for (const auto [first, count] : active.runs) std::copy_n(from.lanes + first, count, lanes + first);
    }
    if (!isTainted(source)) return;
    if (from.taint != byLane) return setActiveTaints(target, from.taint);
    Taint* taints = taintsOf(slots[target]);
    for (const auto [first, count] : active.runs) std::copy_n(from.taints + first, count, taints + first);
}

} // namespace muster::execute
