#include "ir/effects.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster {

Id basePointer(const Module& module, Id pointer) {
    for (;;) {
        switch (module.op(pointer)) {
        case OpAccessChain:
        case OpInBoundsAccessChain:
        case OpPtrAccessChain:
        case OpInBoundsPtrAccessChain:
        case OpRawAccessChainNV:
        case OpImageTexelPointer:
        case OpCopyObject: pointer = module.arg(pointer, 0); break;
        case OpUntypedAccessChainKHR:
        case OpUntypedInBoundsAccessChainKHR:
        case OpUntypedPtrAccessChainKHR:
        case OpUntypedInBoundsPtrAccessChainKHR: pointer = module.arg(pointer, 1); break;
        default: return pointer;
        }
    }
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
    if (qualified.isUsed && has(factsOf(module.op(global)), Fact::Type))
        module.forEachArg(global, [&](Id part) { applies |= qualified.globals.contains(part); });
    if (applies) qualified.isUsed |= qualified.globals.insert(global);
}

bool Effects::pointsTo(const Qualified& qualified, Id pointer) const {
    const Id base = basePointer(module, pointer);
    if (hasDecoration(module, base, qualified.kind)) return true;
    if (!qualified.isUsed) return false;
    if (isVariable(module.op(base))) return qualified.globals.contains(base);
    // It could point anywhere.
    return !isPointer(module, base) || storageClassOf(module, base) != spv::StorageClass::Function;
}

bool Effects::isCoherent(Id pointer) const { return pointsTo(coherents, pointer); }

bool Effects::isVolatileAccess(Id inst) const {
    const auto maskHas = [&](uint32_t at, auto bit) {
        return at < module.count(inst) && (module.literal(inst, at) & static_cast<uint32_t>(bit)) != 0;
    };
    constexpr auto volatileBit = spv::MemoryAccessMask::Volatile;
    switch (module.op(inst)) {
    case OpLoad: return maskHas(1, volatileBit) || isVolatileMemory(module.arg(inst, 0));
    case OpStore: return maskHas(2, volatileBit) || isVolatileMemory(module.arg(inst, 0));
    case OpCooperativeMatrixLoadKHR: return maskHas(3, volatileBit) || isVolatileMemory(module.arg(inst, 0));
    case OpCopyMemory:
        // The source's mask follows the target's parameters, so any second mask counts as volatile.
        return maskHas(2, volatileBit) || module.count(inst) > 3 || isVolatileMemory(module.arg(inst, 0)) ||
               isVolatileMemory(module.arg(inst, 1));
    case OpImageRead:
    case OpImageSparseRead: {
        const Id image = module.arg(inst, 0);
        return maskHas(2, spv::ImageOperandsMask::VolatileTexel) ||
               isVolatileMemory(module.op(image) == OpLoad ? module.arg(image, 0) : image);
    }
    default: return false;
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
