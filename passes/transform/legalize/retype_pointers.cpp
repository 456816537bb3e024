#include "passes/transform/legalize/legalize.hpp"

#include "ir/builder.hpp"
#include "ir/effects.hpp"
#include "ir/views.hpp"

#include <optional>
#include <vector>

namespace muster {
namespace {

/// The validator has bounded the depth of both types.
Id inLayoutOf(Module& module, const Builder& builder, Id type, Id value) {
    const uint32_t count = elementCount(module, type);
    if (module.type(value) == type || count == 0 || count != elementCount(module, module.type(value))) return value;
    if (module.version >= 0x10400) return builder.emit(OpCopyLogical, type, {value});
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < count; ++i)
        parts.emplace_back(inLayoutOf(module, builder, elementType(module, type, i), builder.extract(value, i)));
    return builder.emit(OpCompositeConstruct, type, parts);
}

void retypeChain(Module& module, view::AccessChain chain) {
    const Id whole = pointeeOf(module, chain.base());
    if (whole == Id::None) return;
    const Id part = typeAlong(module, whole, chain.indices().operands());
    const spv::StorageClass storage = storageClassOf(module, chain.base());
    if (part == Id::None || (part == pointeeOf(module, chain.id) && storage == storageClassOf(module, chain.id)))
        return;
    const Id type = pointerType(module, storage, part);
    module[chain.id].type = type;
}

void retypeLoad(Module& module, view::Load load) {
    const Id stored = pointeeOf(module, load.pointer());
    if (stored == Id::None || stored == load.type()) return;
    const Id actual = module.clone(load.id);
    module[actual].type = stored;
    module.insertBefore(load.id, actual);
    module.replace(load.id, inLayoutOf(module, Builder::before(module, load.id), load.type(), actual));
}

/// The position of the operand that has to point at the original, if the instruction has one.
std::optional<uint32_t> originalOperandAt(const Module& module, Id inst) {
    if (module.op(inst) == OpImageTexelPointer) return 0;
    const GLSLstd450 extended = glslOpcode(module, inst);
    if (extended < GLSLstd450InterpolateAtCentroid || extended > GLSLstd450InterpolateAtOffset) return std::nullopt;
    return view::ExtInst::argumentsAt;
}

/// A pointer to the memory that a value was loaded or extracted from, or None.
Id pointerTo(Module& module, const Builder& builder, Id value) {
    const Id type = module.type(value);
    std::vector<Operand> path;
    while (module.op(value) == OpCompositeExtract || module.op(value) == OpCopyObject) {
        if (const view::CompositeExtract extract{module, value})
            for (uint32_t i = extract.indices().size(); i-- > 0;)
                path.insert(path.begin(), uintConstant(module, extract.indices()[i]));
        value = view::Unary{module, value}.operand();
    }
    const view::Load load{module, value};
    if (!load) return Id::None;
    if (path.empty()) return load.pointer();
    path.insert(path.begin(), load.pointer());
    return builder.emit(OpAccessChain, pointerType(module, storageClassOf(module, load.pointer()), type), path);
}

/// Interpolation works on each component alone, so a swizzle of an input can move behind it.
void interpolateBeforeSwizzle(Module& module, view::ExtInst interpolation) {
    const view::VectorShuffle swizzle{module, interpolation.argument(0)};
    if (!swizzle || swizzle.first() != swizzle.second()) return;
    const Id pointer = pointerTo(module, Builder::before(module, interpolation.id), swizzle.first());
    if (pointer == Id::None) return;
    std::vector<Operand> operands = module.copyOperands(interpolation.id);
    operands[view::ExtInst::argumentsAt] = pointer;
    const Id whole = Builder::before(module, interpolation.id).emit(OpExtInst, module.type(swizzle.first()), operands);
    operands = {whole, whole};
    for (const uint32_t component : swizzle.components()) operands.emplace_back(component);
    module.rewrite(interpolation.id, OpVectorShuffle, operands);
}

template <class Visit>
void forAllCode(const Module& module, Visit&& visit) {
    for (const Id function : module.children(Id::Functions)) module.forEachInstruction(function, visit);
}

} // namespace

void retypePointers(Module& module) {
    forAllCode(module, [&](Id inst) {
        if (const view::AccessChain chain{module, inst}) {
            retypeChain(module, chain);
        } else if (const view::Load load{module, inst}) {
            retypeLoad(module, load);
        } else if (const view::Store store{module, inst}) {
            const Id type = pointeeOf(module, store.pointer());
            module.setOperand(inst, view::Store::valueAt,
                              inLayoutOf(module, Builder::before(module, inst), type, store.value()));
        } else if (module.op(inst) == OpCopyObject && isLogicalPointer(module, inst)) {
            module[inst].type = module.type(view::Unary{module, inst}.operand());
        }
    });
}

void loadCopiedOperands(Module& module) {
    forAllCode(module, [&](Id inst) {
        const auto at = originalOperandAt(module, inst);
        const Id operand = at ? module.arg(inst, *at) : Id::None;
        if (!isPointer(module, operand)) return;
        const spv::StorageClass storage = storageClassOf(module, operand);
        if (storage == spv::StorageClass::Function || storage == spv::StorageClass::Private)
            module.setOperand(inst, *at, Builder::before(module, inst).load(operand));
    });
}

void pointAtOriginals(Module& module) {
    forAllCode(module, [&](Id inst) {
        const auto at = originalOperandAt(module, inst);
        if (!at || isPointer(module, module.arg(inst, *at))) return;
        if (const Id pointer = pointerTo(module, Builder::before(module, inst), module.arg(inst, *at));
            pointer != Id::None)
            module.setOperand(inst, *at, pointer);
        else if (const view::ExtInst interpolation{module, inst})
            interpolateBeforeSwizzle(module, interpolation);
    });
}

void narrowDescriptorLoads(Module& module) {
    forAllCode(module, [&](Id inst) {
        if (module.op(inst) != OpCompositeExtract) return;
        Id whole = inst;
        while (module.op(whole) == OpCompositeExtract) whole = view::CompositeExtract{module, whole}.composite();
        const view::Load load{module, whole};
        if (load && storageClassOf(module, load.pointer()) == spv::StorageClass::UniformConstant)
            module.rewrite(inst, OpLoad, {pointerTo(module, Builder::before(module, inst), inst)});
    });
}

bool settleImageOffsets(Module& module) {
    using Bit = spv::ImageOperandsMask;
    bool anyIsOpen = false;
    forAllCode(module, [&](Id inst) {
        const view::ImageAccess access{module, inst};
        if (!access || access.operands().offset() == Id::None) return;
        const view::ImageOperands operands = access.operands();
        if (!has(factsOf(module.op(operands.offset())), Fact::Constant | Fact::SpecConstant)) {
            anyIsOpen |= operands.has(Bit::ConstOffset) || !access.isGather();
        } else if (operands.has(Bit::Offset)) {
            // The mask is the first literal. The two bits are neighbours, so the parameter stays where it is.
            uint32_t maskAt = 0;
            while (module.isIdAt(inst, maskAt)) ++maskAt;
            module.setOperand(inst, maskAt, operands.bits() ^ static_cast<uint32_t>(Bit::Offset | Bit::ConstOffset));
        }
    });
    return anyIsOpen;
}

} // namespace muster
