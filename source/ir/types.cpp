#include "ir/types.hpp"

#include "ir/views.hpp"

namespace muster {

bool isHandleType(const Module& module, Id type) {
    const Op op = module.op(type);
    return op == OpTypeImage || op == OpTypeSampler || op == OpTypeSampledImage || op == OpTypeAccelerationStructureKHR;
}

uint32_t elementCount(const Module& module, Id type) {
    switch (module.op(type)) {
    case OpTypeVector: return view::VectorType{module, type}.size();
    case OpTypeMatrix: return view::MatrixType{module, type}.columnCount();
    case OpTypeStruct: return module.count(type);
    case OpTypeArray: {
        const uint64_t length = constantBits(module, view::ArrayType{module, type}.length()).value_or(0);
        return length <= UINT32_MAX ? static_cast<uint32_t>(length) : 0;
    }
    default: return 0;
    }
}

Id elementType(const Module& module, Id type, uint32_t index) {
    switch (module.op(type)) {
    case OpTypeVector:
    case OpTypeMatrix:
    case OpTypeArray:
    case OpTypeRuntimeArray:
    case OpTypeCooperativeMatrixKHR:
    case OpTypeCooperativeMatrixNV:
    case OpTypeCooperativeVectorNV: return module.arg(type, 0);
    case OpTypeStruct: return index < module.count(type) ? module.arg(type, index) : Id::None;
    default: return Id::None;
    }
}

Id typeAlong(const Module& module, Id type, std::span<const Operand> path) {
    for (const Operand& step : path) {
        // Only a struct's index matters, and that is always a constant.
        const uint64_t index = step.isId ? constantBits(module, static_cast<Id>(step.word)).value_or(0) : step.word;
        type = elementType(module, type, static_cast<uint32_t>(index));
    }
    return type;
}

uint32_t bitWidth(const Module& module, Id type) {
    const Id scalar = scalarType(module, type);
    if (module.op(scalar) == OpTypeBool) return 1;
    if (const view::IntType integer{module, scalar}) return integer.width();
    const view::FloatType real{module, scalar};
    return real ? real.width() : 0;
}

std::optional<uint64_t> constantBits(const Module& module, Id id) {
    switch (module.op(id)) {
    case OpConstantTrue: return 1;
    case OpConstantFalse: return 0;
    case OpConstant: {
        const uint64_t high = module.count(id) > 1 ? module.literal(id, 1) : 0;
        return (high << 32 | module.literal(id, 0)) & widthMask(bitWidth(module, module.type(id)));
    }
    case OpConstantNull:
        if (module.op(module.type(id)) != OpTypeVector && bitWidth(module, module.type(id)) != 0) return 0;
        return std::nullopt;
    default: return std::nullopt;
    }
}

std::optional<uint64_t> splatBits(const Module& module, Id id) {
    if (!isConstant(module, id)) return std::nullopt;
    if (module.op(module.type(id)) != OpTypeVector) return constantBits(module, id);
    if (module.op(id) == OpConstantNull) return 0;
    const auto bits = constantBits(module, module.arg(id, 0));
    for (uint32_t i = 1; i < module.count(id); ++i)
        if (constantBits(module, module.arg(id, i)) != bits) return std::nullopt;
    return bits;
}

bool canFormConstant(const Module& module, Id type) {
    while (module.op(type) == OpTypeVector || module.op(type) == OpTypeMatrix || module.op(type) == OpTypeArray ||
           isCooperativeMatrixType(module, type))
        type = elementType(module, type);
    using enum spv::Capability;
    const uint32_t width = bitWidth(module, type);
    if (const view::FloatType real{module, type})
        return real.isIeee() && (width != 16 || hasCapability(module, Float16));
    return (width != 8 && width != 16) || hasCapability(module, width == 8 ? Int8 : Int16);
}

Id makeConstant(Module& module, Id type, uint64_t bits) {
    if (const view::VectorType vector{module, type}) {
        const std::vector<Operand> parts(vector.size(), makeConstant(module, vector.component(), bits));
        return module.intern(OpConstantComposite, type, parts);
    }
    if (module.op(type) == OpTypeBool) return module.intern(bits != 0 ? OpConstantTrue : OpConstantFalse, type, {});
    const view::IntType integer{module, type};
    const uint32_t width = integer ? integer.width() : view::FloatType{module, type}.width();
    const bool isSigned = integer && integer.isSigned();
    bits = isSigned ? static_cast<uint64_t>(signExtend(bits, width)) : bits & widthMask(width);
    const auto low = static_cast<uint32_t>(bits);
    if (width <= 32) return module.intern(OpConstant, type, {low});
    return module.intern(OpConstant, type, {low, static_cast<uint32_t>(bits >> 32)});
}

Id constantElement(Module& module, Id composite, uint32_t index) {
    const Id type = module.type(composite);
    const bool replicates = isCooperativeMatrixType(module, type);
    if (!replicates && index >= elementCount(module, type)) return Id::None;
    const Id part = elementType(module, type, index);
    switch (module.op(composite)) {
    case OpConstantComposite:
    case OpSpecConstantComposite: return module.arg(composite, replicates ? 0 : index);
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT: return module.arg(composite, 0);
    case OpConstantNull:
        return bitWidth(module, part) != 0 ? makeConstant(module, part, 0) : module.intern(OpConstantNull, part, {});
    case OpUndef: return undefined(module, part);
    default: return Id::None;
    }
}

Id withoutArrays(const Module& module, Id type) {
    while (const view::ArrayType array{module, type}) type = array.element();
    return type;
}

IdSet forwardDeclaredPointers(const Module& module) {
    IdSet pointers;
    for (const Id global : module.children(Id::Globals))
        if (const view::ForwardPointer forward{module, global}) pointers.insert(forward.pointerType());
    return pointers;
}

void relaxLogicalCopies(Module& module) {
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (module.op(inst) == OpCopyLogical &&
                module.type(inst) == module.type(view::Unary{module, inst}.operand()))
                module[inst].op = OpCopyObject;
        });
    }
}

bool hasCapability(const Module& module, spv::Capability capability) {
    for (const Id inst : module.children(Id::Capabilities))
        if (view::Capability{module, inst}.capability() == capability) return true;
    return false;
}

void addCapability(Module& module, spv::Capability capability) {
    if (!hasCapability(module, capability))
        module.append(Id::Capabilities, module.create(OpCapability, Id::None, {capability}));
}

void addExtension(Module& module, std::string_view name) {
    for (const Id inst : module.children(Id::Extensions))
        if (view::Text{module, inst}.text() == name) return;
    std::vector<Operand> operands;
    appendString(operands, name);
    module.append(Id::Extensions, module.create(OpExtension, Id::None, operands));
}

} // namespace muster
