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
        bool isVolatile = volatileGlobals.contains(module.type(global));
        for (Id link = module[global].decorations; link != Id::None; link = module[link].decorations) {
            const spv::Decoration kind = decorationKind(module, link);
            // HelperInvocation changes at a demote, and older modules don't say so.
            isVolatile |= kind == spv::Decoration::Volatile ||
                          (kind == spv::Decoration::BuiltIn && module.op(link) == OpDecorate &&
                           module.literal<spv::BuiltIn>(link, 1) == spv::BuiltIn::HelperInvocation);
        }
        if (hasVolatileGlobals && has(factsOf(module.op(global)), Fact::Type))
            module.forEachArg(global, [&](Id part) { isVolatile |= volatileGlobals.contains(part); });
        if (isVolatile) volatileGlobals.insert(global);
        hasVolatileGlobals |= isVolatile;
    }
}

bool Effects::isVolatileMemory(Id pointer) const {
    const Id base = basePointer(module, pointer);
    if (hasDecoration(module, base, spv::Decoration::Volatile)) return true;
    if (!hasVolatileGlobals) return false;
    if (isVariable(module.op(base))) return volatileGlobals.contains(base);
    // It could point anywhere.
    return !isPointer(module, base) || storageClassOf(module, base) != spv::StorageClass::Function;
}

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
