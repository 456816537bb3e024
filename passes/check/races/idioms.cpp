#include "passes/check/races/idioms.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace muster::races {
namespace {

std::vector<Id> usersOf(const Kernel& kernel, Id value) {
    const Module& module = kernel.module;
    std::vector<Id> users;
    module.forEachInstruction(kernel.function, [&](Id inst) {
        if (isDebugInfo(module, inst)) return;
        module.forEachArg(inst, [&](Id operand) {
            if (operand == value) users.push_back(inst);
        });
    });
    return users;
}

/// `old = cell; do { seen = old; old = atomicCompSwap(cell, seen, …); } while (old != seen);`
bool seedsSwap(const Module& module, Id load, Id swap) {
    constexpr size_t mostSources = 16;
    std::vector<Id> sources{view::Atomic{module, swap}.comparator()};
    for (size_t i = 0; i < std::min(sources.size(), mostSources); ++i) {
        const Op op = module.op(sources[i]);
        if (op == OpPhi || op == OpBitcast)
            module.forEachArg(sources[i], [&](Id operand) { sources.push_back(operand); });
    }
    // Without the retry, a stale value would lose an update.
    return std::ranges::count(sources, load) != 0 && std::ranges::count(sources, swap) != 0;
}

/// `if (key > largest) atomicMax(largest, key);`, where a stale value costs an atomic that changes nothing.
bool sparesAtomic(const Kernel& kernel, const Access& load, const Access& update, const std::vector<Id>& users) {
    const Module& module = kernel.module;
    const Op op = module.op(update.inst);
    const bool isExtreme = op == OpAtomicUMin || op == OpAtomicUMax || op == OpAtomicSMin || op == OpAtomicSMax;
    const view::BranchConditional branch{module, module.terminator(kernel.cfg[load.block].label)};
    if (!isExtreme || !branch || users != std::vector{branch.condition()} ||
        kernel.cfg[update.block].dominator != load.block)
        return false;
    const auto writesInBranch = [&](const Access& other) {
        return other.writes && other.inst != update.inst && other.block != load.block &&
               kernel.cfg.contains(load.block, other.block);
    };
    return usersOf(kernel, branch.condition()).size() == 1 && usersOf(kernel, update.inst).empty() &&
           std::ranges::none_of(kernel.accesses, writesInBranch);
}

/// The bits that a write may change, if it is `cell |= constant` or the like.
std::optional<uint64_t> changedBits(const Kernel& kernel, const Access& write) {
    const Module& module = kernel.module;
    Op op = module.op(write.inst);
    Id mask = write.isAtomic ? view::Atomic{module, write.inst}.value() : Id::None;
    if (const view::Store store{module, write.inst}) {
        op = module.op(store.value());
        if (op != OpBitwiseOr && op != OpBitwiseXor && op != OpBitwiseAnd) return std::nullopt;
        const view::Binary update{module, store.value()};
        const std::span<const Access> old = kernel.accessesOf(update.left());
        if (old.empty() || old[0].path.base != write.path.base || old[0].path.indices != write.path.indices)
            return std::nullopt;
        mask = update.right();
    }
    const std::optional<uint64_t> bits = mask != Id::None ? constantBits(module, mask) : std::nullopt;
    if (bits && (op == OpAtomicAnd || op == OpBitwiseAnd)) return ~*bits;
    return op == OpAtomicOr || op == OpAtomicXor || op == OpBitwiseOr || op == OpBitwiseXor ? bits : std::nullopt;
}

/// The bits of its operand that matter to an instruction.
uint64_t usedBits(const Module& module, Id user, Id operand) {
    const view::Binary binary{module, user};
    const Op op = binary.op();
    if ((op != OpBitwiseAnd && op != OpShiftRightLogical && op != OpBitwiseOr) || binary.left() != operand)
        return UINT64_MAX;
    const std::optional<uint64_t> constant = constantBits(module, binary.right());
    if (!constant) return UINT64_MAX;
    return op == OpBitwiseAnd ? *constant : op == OpBitwiseOr ? ~*constant : UINT64_MAX << *constant % 64;
}

} // namespace

execute::Harmless harmlessIdiomOf(const Kernel& kernel, const Access& load, const Access& write) {
    using enum execute::Harmless;
    const Module& module = kernel.module;
    if (module.op(load.inst) != OpLoad) return No;
    if (module.op(write.inst) == OpAtomicCompareExchange)
        return seedsSwap(module, load.inst, write.inst) ? GuessForAtomic : No;
    const std::optional<uint64_t> changed = changedBits(kernel, write);
    if (!changed && !write.isAtomic) return No;
    const std::vector<Id> users = usersOf(kernel, load.inst);
    if (!changed) return sparesAtomic(kernel, load, write, users) ? GuessForAtomic : No;
    const auto usesChange = [&](Id user) { return (usedBits(module, user, load.inst) & *changed) != 0; };
    return std::ranges::any_of(users, usesChange) ? No : ValueUnused;
}

} // namespace muster::races
