#include "passes/execute/translate/slots.hpp"

#include "ir/views.hpp"

namespace muster::execute {

SlotAllocator::SlotAllocator(const Module& source, Code& target) : module(source), code(target), lives(source.size()) {
    constant(0);
}

bool SlotAllocator::startsBlock(Id inst) const {
    return has(factsOf(module.op(inst)), Fact::Collective) || module.op(inst) == OpFunctionCall;
}

void SlotAllocator::study(Id function) {
    uint32_t writes = 0;
    for (const Id block : module.blocks(function)) {
        ++stretches;
        for (const Id inst : module.children(block)) {
            const Op op = module.op(inst);
            if (isDebugInfo(module, inst)) continue;
            if (startsBlock(inst)) ++stretches;
            module.forEachArg(inst, [&](Id operand) {
                Life& life = lives[operand];
                ++life.uses;
                life.outlivesStretch |= op == OpPhi || life.stretch != stretches;
                life.outlivesWrite |= life.writes != writes;
            });
            if (has(factsOf(module, inst), Fact::Writes)) ++writes;
            Life& life = lives[inst];
            life.stretch = stretches;
            life.writes = writes;
            life.outlivesStretch |= op == OpPhi || op == OpFunctionCall;
        }
    }
}

Slot SlotAllocator::lasting(uint32_t size) {
    const auto first = static_cast<Slot>(code.slots.size());
    if (size > maxScalars - first) refuseSize("many values and local variables");
    code.slots.resize(first + size);
    return size == 0 ? zeroSlot : first;
}

Slot SlotAllocator::constant(uint64_t bits) {
    const auto [known, isNew] = constants.try_emplace(bits);
    if (isNew) {
        known->second = lasting(1);
        code.slots.back().value = bits;
    }
    return known->second;
}

Value SlotAllocator::constant(std::span<const uint64_t> scalars, bool isUndefined) {
    const auto size = static_cast<uint32_t>(scalars.size());
    if (size == 1 && !isUndefined) return {.slot = constant(scalars[0]), .isConstant = true};
    const Slot first = lasting(size);
    for (uint32_t i = 0; i < size; ++i) code.slots[first + i] = {.value = scalars[i], .isUndefined = isUndefined};
    return {.slot = first, .size = size, .isConstant = !isUndefined};
}

Value SlotAllocator::zeros(uint32_t size) {
    if (!zerosBySize.contains(size)) zerosBySize[size] = size == 1 ? zeroSlot : lasting(size);
    return {.slot = zerosBySize[size], .size = size, .isConstant = true};
}

Value SlotAllocator::temporary(uint32_t size) {
    std::vector<Slot>& unused = freeBySize[size];
    if (unused.empty()) {
        unused.push_back(lasting(size));
        for (uint32_t i = 0; i < size; ++i) code.slots[unused.back() + i].isTemporary = true;
    }
    const Value value{.slot = unused.back(), .size = size, .lease = static_cast<uint32_t>(leases.size())};
    unused.pop_back();
    leases.push_back({value.slot, size, 0, false});
    mayBeOver.push_back(value.lease);
    return value;
}

Value SlotAllocator::homeOf(Id inst, uint32_t size) {
    Life& life = lives[inst];
    if (!life.outlivesStretch && !isVariable(module.op(inst))) return temporary(size);
    if (life.home == none) life.home = lasting(size);
    return {.slot = life.home, .size = size};
}

bool SlotAllocator::canShare(Id inst, const Value& source) const {
    const Life& life = lives.get(inst);
    if (source.isBorrowed && life.outlivesWrite) return false;
    return !life.outlivesStretch || (source.lease == none && !source.isBorrowed);
}

void SlotAllocator::hold(Id inst, const Value& value) {
    if (value.lease != none) leases[value.lease].uses += lives.get(inst).uses;
}

void SlotAllocator::release(const Value& value) {
    if (value.lease != none && --leases[value.lease].uses == 0) mayBeOver.push_back(value.lease);
}

void SlotAllocator::finishInstruction() {
    for (const uint32_t number : mayBeOver) {
        Lease& lease = leases[number];
        if (lease.uses != 0 || lease.isOver) continue;
        lease.isOver = true;
        freeBySize[lease.size].push_back(lease.slot);
    }
    mayBeOver.clear();
}

} // namespace muster::execute
