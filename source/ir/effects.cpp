#include "ir/effects.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {

namespace {

/// The pointer that an access chain or a copy starts from, or None.
Id previousPointer(const Module& module, Id pointer) {
    if (const view::AccessChain chain{module, pointer}) return chain.base();
    if (module.op(pointer) == OpVariable) return Id::None;
    if (const view::AnyAccessChain chain{module, pointer}) return chain.base();
    const Op op = module.op(pointer);
    const bool startsFromFirst = op == OpRawAccessChainNV || op == OpImageTexelPointer || op == OpCopyObject;
    return startsFromFirst ? view::Unary{module, pointer}.operand() : Id::None;
}

bool readsTexels(const Module& module, Id inst) {
    return has(factsOf(module.op(inst)), Fact::Reads) && module.count(inst) > 0 && module.isIdAt(inst, 0) &&
           isHandleType(module, module.type(view::ImageAccess{module, inst}.image()));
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
        value = view::Unary{module, value}.operand();
    const view::Load load{module, value};
    return load ? load.pointer() : value;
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
    if (const view::Load load{module, inst})
        return load.memory().has(spv::MemoryAccessMask::MakePointerVisible) || isCoherent(load.pointer());
    return readsTexels(module, inst) && (hasImageOperand(module, inst, spv::ImageOperandsMask::MakeTexelVisible) ||
                                         isCoherent(pointerBehind(module, view::ImageAccess{module, inst}.image())));
}

bool Effects::isVolatileAccess(Id inst) const {
    const auto isVolatile = [&](view::MemoryOperands memory, Id pointer) {
        return memory.has(spv::MemoryAccessMask::Volatile) || isVolatileMemory(pointer);
    };
    switch (module.op(inst)) {
    case OpLoad: {
        const view::Load load{module, inst};
        return isVolatile(load.memory(), load.pointer());
    }
    case OpStore: {
        const view::Store store{module, inst};
        return isVolatile(store.memory(), store.pointer());
    }
    case OpCooperativeMatrixLoadNV:
    case OpCooperativeMatrixLoadKHR: {
        const view::CooperativeMatrixAccess load{module, inst};
        return isVolatile(load.memory(), load.pointer());
    }
    case OpCopyMemory: {
        const view::CopyMemory copy{module, inst};
        return isVolatile(copy.targetMemory(), copy.target()) || isVolatile(copy.sourceMemory(), copy.source());
    }
    default:
        return readsTexels(module, inst) &&
               (hasImageOperand(module, inst, spv::ImageOperandsMask::VolatileTexel) ||
                isVolatileMemory(pointerBehind(module, view::ImageAccess{module, inst}.image())));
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
