// Asking about types and constants, and making them.
#pragma once

#include "ir/facts.hpp"

#include <optional>

namespace muster {

inline Id voidType(Module& module) { return module.intern(OpTypeVoid, Id::None, {}); }
inline Id boolType(Module& module) { return module.intern(OpTypeBool, Id::None, {}); }
inline Id intType(Module& module, uint32_t width = 32, bool isSigned = false) {
    return module.intern(OpTypeInt, Id::None, {width, isSigned ? 1U : 0U});
}
inline Id vectorType(Module& module, Id component, uint32_t count) {
    return module.intern(OpTypeVector, Id::None, {component, count});
}
inline Id pointerType(Module& module, spv::StorageClass storage, Id pointee) {
    return module.intern(OpTypePointer, Id::None, {storage, pointee});
}

inline bool isPointerType(const Module& module, Id type) {
    return module.op(type) == OpTypePointer || module.op(type) == OpTypeUntypedPointerKHR;
}
inline bool isPointer(const Module& module, Id value) { return isPointerType(module, module.type(value)); }
/// Of a pointer value.
inline spv::StorageClass storageClassOf(const Module& module, Id pointer) {
    return module.literal<spv::StorageClass>(module.type(pointer), 0);
}
/// The type that a pointer value points to; None if it is untyped.
inline Id pointeeOf(const Module& module, Id pointer) {
    return module.op(module.type(pointer)) == OpTypePointer ? module.arg(module.type(pointer), 1) : Id::None;
}
inline bool isAddressType(const Module& module, Id type) {
    return isPointerType(module, type) &&
           module.literal<spv::StorageClass>(type, 0) == spv::StorageClass::PhysicalStorageBuffer;
}
Id withoutArrays(const Module& module, Id type);
inline Id innermostPointee(const Module& module, Id pointer) {
    return withoutArrays(module, pointeeOf(module, pointer));
}
/// A pointer that can't go through a phi, a select or memory unless the module has variable pointers.
inline bool isLogicalPointer(const Module& module, Id value) {
    return isPointer(module, value) && !isAddressType(module, module.type(value));
}
/// An image, sampler, sampled image or acceleration structure.
bool isHandleType(const Module& module, Id type);
inline bool isCooperativeMatrixType(const Module& module, Id type) {
    return module.op(type) == OpTypeCooperativeMatrixKHR || module.op(type) == OpTypeCooperativeMatrixNV;
}

/// A cooperative or long vector, whose length is an id. `componentCount` doesn't know it.
inline bool isIdVectorType(const Module& module, Id type) { return module.op(type) == OpTypeCooperativeVectorNV; }
/// Whether the result or an operand is one. Then operands and components don't line up as they seem to.
inline bool involvesIdVector(const Module& module, Id inst) {
    bool found = isIdVectorType(module, module.type(inst));
    module.forEachArg(inst, [&](Id arg) { found |= isIdVectorType(module, module.type(arg)); });
    return found;
}

/// The parts of a vector, matrix, array or struct; 0 for anything else, and where the length isn't a constant.
uint32_t elementCount(const Module& module, Id type);
/// None if `type` has no parts.
Id elementType(const Module& module, Id type, uint32_t index = 0);
/// The type that a path leads to. Its indices are literals, as of OpCompositeExtract, or ids, as of OpAccessChain.
Id typeAlong(const Module& module, Id type, std::span<const Operand> path);
/// A vector's component type, or else `type` itself.
inline Id scalarType(const Module& module, Id type) {
    return module.op(type) == OpTypeVector ? module.arg(type, 0) : type;
}
/// 1 for anything but a vector.
inline uint32_t componentCount(const Module& module, Id type) {
    return module.op(type) == OpTypeVector ? module.literal(type, 1) : 1;
}
/// Of an integer or float, or of a vector's components; 1 for booleans, 0 for the rest.
uint32_t bitWidth(const Module& module, Id type);

constexpr uint64_t widthMask(uint32_t width) { return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1; }
constexpr int64_t signExtend(uint64_t bits, uint32_t width) {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

/// A constant whose value is known: not a specialization constant, and not undefined.
inline bool isConstant(const Module& module, Id id) { return has(factsOf(module.op(id)), Fact::Constant); }
/// The bits of a constant boolean, integer or float, zero-extended.
std::optional<uint64_t> constantBits(const Module& module, Id id);
/// The same, also for a vector whose components are equal.
std::optional<uint64_t> splatBits(const Module& module, Id id);
/// False for narrow types that the module may only load and store.
bool canFormConstant(const Module& module, Id type);
/// A boolean, integer or float constant; for a vector type, one with those bits in every component.
Id makeConstant(Module& module, Id type, uint64_t bits);
inline Id uintConstant(Module& module, uint32_t value) { return makeConstant(module, intType(module), value); }
inline Id boolConstant(Module& module, bool value) { return makeConstant(module, boolType(module), value ? 1 : 0); }
inline Id undefined(Module& module, Id type) { return module.intern(OpUndef, type, {}); }
/// A part of a composite constant, a composite of specialization constants or an undefined value; else None.
Id constantElement(Module& module, Id composite, uint32_t index);

/// Whether equal globals of this kind are one. Structs keep their identity, and so do the pointers below.
inline bool isInterned(Op op) {
    return op == OpUndef ||
           (has(factsOf(op), Fact::Type | Fact::Constant) && op != OpTypeStruct && op != OpTypeForwardPointer);
}
IdSet forwardDeclaredPointers(const Module& module);

/// After types were merged: OpCopyLogical needs two different ones.
void relaxLogicalCopies(Module& module);

bool hasCapability(const Module& module, spv::Capability capability);
void addCapability(Module& module, spv::Capability capability);
void addExtension(Module& module, std::string_view name);

} // namespace muster
