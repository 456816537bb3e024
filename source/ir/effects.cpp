#include "ir/effects.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster {

namespace {

/// The pointer that an access chain or a copy starts from, or None.
Id previousPointer(const Module& module, Id pointer) {
    switch (module.op(pointer)) {
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
    case OpRawAccessChainNV:
    case OpImageTexelPointer:
    case OpCopyObject: return module.arg(pointer, 0);
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR: return module.arg(pointer, 1);
    default: return Id::None;
    }
}

bool readsTexels(const Module& module, Id inst) {
    return has(factsOf(module.op(inst)), Fact::Reads) && module.count(inst) > 0 && module.isIdAt(inst, 0) &&
           isHandleType(module, module.type(module.arg(inst, 0)));
}

/// The mask is an image instruction's first literal.
bool hasImageOperand(const Module& module, Id inst, spv::ImageOperandsMask wanted) {
    for (uint32_t i = 0; i < module.count(inst); ++i)
        if (!module.isIdAt(inst, i)) return (module.literal(inst, i) & static_cast<uint32_t>(wanted)) != 0;
    return false;
}

} // namespace

Id basePointer(const Module& module, Id pointer) {
    for (Id earlier = pointer; earlier != Id::None; earlier = previousPointer(module, earlier)) pointer = earlier;
    return pointer;
}

Id pointerBehind(const Module& module, Id pointerOrImage) {
    Id value = pointerOrImage;
    if (!isHandleType(module, module.type(value))) return value;
    while (module.op(value) == OpCopyObject || module.op(value) == OpImage || module.op(value) == OpSampledImage)
        value = module.arg(value, 0);
    return module.op(value) == OpLoad ? module.arg(value, 0) : value;
}

Effects::Effects(const Module& source) : module(source) {
    for (const Id global : module.children(Id::Globals)) {
        hasCooperativeMatrices |= isCooperativeMatrixType(module, global);
        note(volatiles, global);
        note(coherents, global);
        // HelperInvocation changes at a demote, and older modules don't say so.
        if (decorationValue(module, global, spv::Decoration::BuiltIn) ==
            static_cast<uint32_t>(spv::BuiltIn::HelperInvocation))
            volatiles.isUsed |= volatiles.globals.insert(global);
    }
}

void Effects::note(Qualified& qualified, Id global) {
    bool applies = qualified.globals.contains(module.type(global));
    for (Id link = module[global].decorations; link != Id::None; link = module[link].decorations)
        applies |= decorationKind(module, link) == qualified.kind;
    if (qualified.isUsed && (has(factsOf(module.op(global)), Fact::Type) || module.op(global) == OpUntypedVariableKHR))
        module.forEachArg(global, [&](Id part) { applies |= qualified.globals.contains(part); });
    if (applies) qualified.isUsed |= qualified.globals.insert(global);
}

bool Effects::pointsTo(const Qualified& qualified, Id pointer) const {
    Id base = pointer;
    for (Id step = pointer; step != Id::None; step = previousPointer(module, step)) {
        base = step;
        // An untyped chain names the type that it goes into.
        const bool isUntypedChain =
            module.op(module.type(step)) == OpTypeUntypedPointerKHR && module.count(step) > 1 && module.isIdAt(step, 0);
        if (hasDecoration(module, step, qualified.kind) ||
            (isUntypedChain && qualified.globals.contains(module.arg(step, 0))))
            return true;
    }
    if (!qualified.isUsed) return false;
    if (isVariable(module.op(base))) return qualified.globals.contains(base);
    // It could point anywhere.
    return !isPointer(module, base) || storageClassOf(module, base) != spv::StorageClass::Function;
}

bool Effects::isCoherent(Id pointer) const { return pointsTo(coherents, pointer); }

bool Effects::isCoherentRead(Id inst) const {
    if (module.op(inst) == OpLoad)
        return hasMemoryAccess(module, inst, spv::MemoryAccessMask::MakePointerVisible) ||
               isCoherent(module.arg(inst, 0));
    return readsTexels(module, inst) && (hasImageOperand(module, inst, spv::ImageOperandsMask::MakeTexelVisible) ||
                                         isCoherent(pointerBehind(module, module.arg(inst, 0))));
}

bool Effects::isVolatileAccess(Id inst) const {
    const auto maskHas = [&](uint32_t at, auto bit) {
        return at < module.count(inst) && (module.literal(inst, at) & static_cast<uint32_t>(bit)) != 0;
    };
    constexpr auto volatileBit = spv::MemoryAccessMask::Volatile;
    switch (module.op(inst)) {
    case OpLoad:
    case OpStore: return hasMemoryAccess(module, inst, volatileBit) || isVolatileMemory(module.arg(inst, 0));
    case OpCooperativeMatrixLoadNV:
    case OpCooperativeMatrixLoadKHR: return maskHas(3, volatileBit) || isVolatileMemory(module.arg(inst, 0));
    case OpCopyMemory:
        // The source's mask follows the target's parameters, so any second mask counts as volatile.
        return maskHas(2, volatileBit) || module.count(inst) > 3 || isVolatileMemory(module.arg(inst, 0)) ||
               isVolatileMemory(module.arg(inst, 1));
    default:
        return readsTexels(module, inst) && (hasImageOperand(module, inst, spv::ImageOperandsMask::VolatileTexel) ||
                                             isVolatileMemory(pointerBehind(module, module.arg(inst, 0))));
    }
}

Fact Effects::of(Id inst) const {
    Fact facts = factsOf(module, inst);
    if (has(facts, Fact::Reads | Fact::Writes) && isVolatileAccess(inst)) {
        // Loading the handle of a volatile image touches no texel.
        if (!isHandleType(module, module.type(inst))) facts = facts | Fact::Writes | Fact::Synchronizes;
    }
    if (hasCooperativeMatrices && !has(facts, Fact::Structure | Fact::DebugInfo)) {
        bool cooperative = isCooperativeMatrixType(module, module.type(inst));
        module.forEachArg(inst, [&](Id arg) { cooperative |= isCooperativeMatrixType(module, module.type(arg)); });
        if (cooperative) facts = facts | Fact::Convergent;
    }
    return facts;
}

} // namespace muster
