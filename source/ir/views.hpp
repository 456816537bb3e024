// Named operands. A view is a module and an id, and each of its functions reads one operand, so it costs nothing:
//
//     if (const view::Store store{module, inst}) note(store.pointer(), store.value());
//     const Id element = view::ArrayType{module, type}.element();
//
// A view tests true if the instruction is of its kind, and only then may it be read. An optional operand that is absent
// reads as `Id::None`, or as an empty mask. A view holds no pointer into the module's arrays, so it stays valid while
// instructions are created. A constant such as `Store::valueAt` is an operand's position, for `Module::setOperand`.
//
// This header has the instructions. It brings along type_views.hpp (types) and module_views.hpp (what stands outside
// functions). Images and cooperative matrices are in image_views.hpp and matrix_views.hpp, which it brings too.
#pragma once

#include "ir/image_views.hpp"
#include "ir/matrix_views.hpp"
#include "ir/module_views.hpp"
#include "ir/type_views.hpp"

namespace muster::view {

// Computations

/// Any instruction of one id operand, such as a conversion, a negation or OpCopyObject.
struct Unary : Base {
    using Base::Base;
    Id operand() const { return arg(0); }
};

/// Any instruction of two id operands, such as arithmetic, a shift or a comparison.
struct Binary : Base {
    using Base::Base;
    Id left() const { return arg(0); }
    Id right() const { return arg(1); }
};

struct Select : Of<OpSelect> {
    using Of::Of;
    Id condition() const { return arg(0); }
    Id ifTrue() const { return arg(1); }
    Id ifFalse() const { return arg(2); }
};

struct BitFieldExtract : Of<OpBitFieldSExtract, OpBitFieldUExtract> {
    using Of::Of;
    Id base() const { return arg(0); }
    Id offset() const { return arg(1); }
    Id bitCount() const { return arg(2); }
};

struct BitFieldInsert : Of<OpBitFieldInsert> {
    using Of::Of;
    Id base() const { return arg(0); }
    Id inserted() const { return arg(1); }
    Id offset() const { return arg(2); }
    Id bitCount() const { return arg(3); }
};

/// An instruction of an imported set. `glslOpcode` and `isDebug` in facts.hpp tell the common ones.
struct ExtInst : Of<OpExtInst, OpExtInstWithForwardRefsKHR> {
    using Of::Of;
    static constexpr uint32_t argumentsAt = 2;
    Id set() const { return arg(0); }
    uint32_t number() const { return literal(1); }
    IdList arguments() const { return ids(argumentsAt); }
    Id argument(uint32_t i) const { return arg(argumentsAt + i); }
};

// Composites

struct CompositeConstruct : Of<OpCompositeConstruct, OpConstantComposite, OpSpecConstantComposite> {
    using Of::Of;
    IdList parts() const { return ids(0); }
};

struct CompositeExtract : Of<OpCompositeExtract> {
    using Of::Of;
    static constexpr uint32_t compositeAt = 0, indicesAt = 1;
    Id composite() const { return arg(compositeAt); }
    LiteralList indices() const { return literals(indicesAt); }
};

struct CompositeInsert : Of<OpCompositeInsert> {
    using Of::Of;
    static constexpr uint32_t objectAt = 0, compositeAt = 1, indicesAt = 2;
    Id object() const { return arg(objectAt); }
    Id composite() const { return arg(compositeAt); }
    LiteralList indices() const { return literals(indicesAt); }
};

struct VectorShuffle : Of<OpVectorShuffle> {
    using Of::Of;
    static constexpr uint32_t componentsAt = 2;
    static constexpr uint32_t undefinedComponent = UINT32_MAX;
    Id first() const { return arg(0); }
    Id second() const { return arg(1); }
    /// Positions in the two vectors, laid end to end.
    LiteralList components() const { return literals(componentsAt); }
};

struct VectorExtractDynamic : Of<OpVectorExtractDynamic> {
    using Of::Of;
    Id vector() const { return arg(0); }
    Id index() const { return arg(1); }
};

struct VectorInsertDynamic : Of<OpVectorInsertDynamic> {
    using Of::Of;
    Id vector() const { return arg(0); }
    Id component() const { return arg(1); }
    Id index() const { return arg(2); }
};

// Memory

struct Load : Of<OpLoad> {
    using Of::Of;
    static constexpr uint32_t pointerAt = 0;
    Id pointer() const { return arg(pointerAt); }
    MemoryOperands memory() const { return {*module, id, 1}; }
};

struct Store : Of<OpStore> {
    using Of::Of;
    static constexpr uint32_t pointerAt = 0, valueAt = 1;
    Id pointer() const { return arg(pointerAt); }
    Id value() const { return arg(valueAt); }
    MemoryOperands memory() const { return {*module, id, 2}; }
};

struct CopyMemory : Of<OpCopyMemory, OpCopyMemorySized> {
    using Of::Of;
    Id target() const { return arg(0); }
    Id source() const { return arg(1); }
    /// In bytes. None for OpCopyMemory.
    Id size() const { return op() == OpCopyMemorySized ? arg(2) : Id::None; }
    MemoryOperands targetMemory() const { return {*module, id, op() == OpCopyMemorySized ? 3U : 2U}; }
    /// A lone set of memory operands serves both sides.
    MemoryOperands sourceMemory() const {
        const MemoryOperands first = targetMemory();
        return first.end() < count() ? MemoryOperands{*module, id, first.end()} : first;
    }
};

/// The two chains that `isAccessChain` accepts: typed, and with no element operand.
struct AccessChain : Of<OpAccessChain, OpInBoundsAccessChain> {
    using Of::Of;
    static constexpr uint32_t baseAt = 0, indicesAt = 1;
    Id base() const { return arg(baseAt); }
    IdList indices() const { return ids(indicesAt); }
};

/// All eight chains: typed or untyped, and with or without an element operand.
struct AnyAccessChain
    : Of<OpAccessChain, OpInBoundsAccessChain, OpPtrAccessChain, OpInBoundsPtrAccessChain, OpUntypedAccessChainKHR,
         OpUntypedInBoundsAccessChainKHR, OpUntypedPtrAccessChainKHR, OpUntypedInBoundsPtrAccessChainKHR> {
    using Of::Of;
    bool isUntyped() const {
        return isOneOf<OpUntypedAccessChainKHR, OpUntypedInBoundsAccessChainKHR, OpUntypedPtrAccessChainKHR,
                       OpUntypedInBoundsPtrAccessChainKHR>();
    }
    bool hasElement() const {
        return isOneOf<OpPtrAccessChain, OpInBoundsPtrAccessChain, OpUntypedPtrAccessChainKHR,
                       OpUntypedInBoundsPtrAccessChainKHR>();
    }
    uint32_t baseAt() const { return isUntyped() ? 1 : 0; }
    uint32_t indicesAt() const { return baseAt() + (hasElement() ? 2 : 1); }
    Id base() const { return arg(baseAt()); }
    /// The type that the indices walk through.
    Id baseType() const { return isUntyped() ? arg(0) : PointerType{*module, module->type(base())}.pointee(); }
    /// Steps over whole objects of the base type before the indices apply, as `base + element` does in C.
    Id element() const { return hasElement() ? arg(baseAt() + 1) : Id::None; }
    IdList indices() const { return ids(indicesAt()); }
};

struct ArrayLength : Of<OpArrayLength, OpUntypedArrayLengthKHR> {
    using Of::Of;
    Id pointer() const { return arg(isUntyped() ? 1 : 0); }
    Id structType() const { return isUntyped() ? arg(0) : PointerType{*module, module->type(pointer())}.pointee(); }
    uint32_t member() const { return literal(isUntyped() ? 2 : 1); }

private:
    bool isUntyped() const { return op() == OpUntypedArrayLengthKHR; }
};

/// Any instruction with `Fact::Atomic`.
struct Atomic : Base {
    using Base::Base;
    explicit operator bool() const { return has(factsOf(op()), Fact::Atomic); }
    bool isCompareExchange() const { return isOneOf<OpAtomicCompareExchange, OpAtomicCompareExchangeWeak>(); }
    bool reads() const { return !isOneOf<OpAtomicStore, OpAtomicFlagClear>(); }
    bool writes() const { return op() != OpAtomicLoad; }
    Id pointer() const { return arg(0); }
    Id scope() const { return arg(1); }
    /// For a compare-exchange, those that hold when it finds the comparator.
    Id semantics() const { return arg(2); }
    Id unequalSemantics() const { return isCompareExchange() ? arg(3) : Id::None; }
    /// None for a load, an increment, a decrement and the flag instructions.
    Id value() const { return optionalArg(isCompareExchange() ? 4 : 3); }
    Id comparator() const { return isCompareExchange() ? arg(5) : Id::None; }
};

/// A control barrier, either half of a split one, or a memory barrier. Scopes and semantics are ids of constants.
struct Barrier : Of<OpControlBarrier, OpMemoryBarrier, OpControlBarrierArriveINTEL, OpControlBarrierWaitINTEL> {
    using Of::Of;
    bool isControl() const { return op() != OpMemoryBarrier; }
    /// None for a memory barrier.
    Id executionScope() const { return isControl() ? arg(0) : Id::None; }
    Id memoryScope() const { return arg(isControl() ? 1 : 0); }
    Id semantics() const { return arg(isControl() ? 2 : 1); }
};

// Control flow

struct Branch : Of<OpBranch> {
    using Of::Of;
    static constexpr uint32_t targetAt = 0;
    Id target() const { return arg(targetAt); }
};

struct BranchConditional : Of<OpBranchConditional> {
    using Of::Of;
    static constexpr uint32_t conditionAt = 0, trueTargetAt = 1, falseTargetAt = 2;
    Id condition() const { return arg(conditionAt); }
    Id trueTarget() const { return arg(trueTargetAt); }
    Id falseTarget() const { return arg(falseTargetAt); }
    Id target(bool taken) const { return taken ? trueTarget() : falseTarget(); }
};

struct Switch : Of<OpSwitch> {
    using Of::Of;
    static constexpr uint32_t selectorAt = 0, defaultTargetAt = 1;
    Id selector() const { return arg(selectorAt); }
    Id defaultTarget() const { return arg(defaultTargetAt); }
    uint32_t caseCount() const { return (count() - 2) / caseWords(); }
    /// The literal as it is written: that of a narrow signed selector is sign-extended to 32 bits.
    uint64_t caseValue(uint32_t i) const {
        const uint32_t at = 2 + i * caseWords();
        return literal(at) | (caseWords() == 3 ? uint64_t{literal(at + 1)} << 32 : 0);
    }
    uint32_t caseTargetAt(uint32_t i) const { return 1 + (i + 1) * caseWords(); }
    Id caseTarget(uint32_t i) const { return arg(caseTargetAt(i)); }

private:
    uint32_t caseWords() const { return count() > 3 && !module->isIdAt(id, 3) ? 3 : 2; }
};

/// Either instruction that chooses between targets.
struct Choice : Of<OpBranchConditional, OpSwitch> {
    using Of::Of;
    static constexpr uint32_t selectorAt = 0;
    /// The condition, or the switch's selector.
    Id selector() const { return arg(selectorAt); }
};

/// Either merge instruction; `Module::mergeInstruction` finds a header's.
struct Merge : Of<OpSelectionMerge, OpLoopMerge> {
    using Of::Of;
    static constexpr uint32_t mergeBlockAt = 0;
    Id mergeBlock() const { return arg(mergeBlockAt); }
};

struct SelectionMerge : Of<OpSelectionMerge> {
    using Of::Of;
    Id mergeBlock() const { return arg(0); }
    Mask<spv::SelectionControlMask> control() const { return {literal(1)}; }
};

struct LoopMerge : Of<OpLoopMerge> {
    using Of::Of;
    static constexpr uint32_t mergeBlockAt = 0, continueTargetAt = 1, controlAt = 2;
    Id mergeBlock() const { return arg(mergeBlockAt); }
    Id continueTarget() const { return arg(continueTargetAt); }
    Mask<spv::LoopControlMask> control() const { return {literal(controlAt)}; }
};

struct Phi : Of<OpPhi> {
    using Of::Of;
    static constexpr uint32_t valueAt(uint32_t i) { return 2 * i; }
    static constexpr uint32_t blockAt(uint32_t i) { return 2 * i + 1; }
    /// The number of incoming edges.
    uint32_t size() const { return count() / 2; }
    Id value(uint32_t i) const { return arg(valueAt(i)); }
    Id block(uint32_t i) const { return arg(blockAt(i)); }
    IdList values() const { return {*module, id, 0, size(), 2}; }
    IdList blocks() const { return {*module, id, 1, size(), 2}; }
    /// None if no edge comes from that block.
    Id valueFrom(Id predecessor) const {
        for (uint32_t i = 0; i < size(); ++i)
            if (block(i) == predecessor) return value(i);
        return Id::None;
    }
};

struct Call : Of<OpFunctionCall> {
    using Of::Of;
    static constexpr uint32_t calleeAt = 0, argumentsAt = 1;
    Id callee() const { return arg(calleeAt); }
    IdList arguments() const { return ids(argumentsAt); }
    Id argument(uint32_t i) const { return arg(argumentsAt + i); }
};

struct Return : Of<OpReturn, OpReturnValue> {
    using Of::Of;
    Id value() const { return optionalArg(0); }
};

// Subgroups and mesh shaders

/// Any instruction with `Fact::Subgroup`. Most start with a scope, and some go on with a group operation:
///
///     OpGroupNonUniformIAdd     scope  operation  value  [cluster size]
///     OpGroupNonUniformShuffle  scope             value  lane
///     OpSubgroupBallotKHR                         value
struct SubgroupOp : Base {
    using Base::Base;
    explicit operator bool() const { return has(factsOf(op()), Fact::Subgroup); }
    bool hasScope() const {
        return !isOneOf<OpSubgroupBallotKHR, OpSubgroupFirstInvocationKHR, OpSubgroupAllKHR, OpSubgroupAnyKHR,
                        OpSubgroupAllEqualKHR, OpSubgroupReadInvocationKHR, OpGroupNonUniformQuadAllKHR,
                        OpGroupNonUniformQuadAnyKHR, OpGroupNonUniformPartitionNV>();
    }
    bool hasOperation() const { return count() > 1 && !module->isIdAt(id, 1); }
    uint32_t valueAt() const { return hasOperation() ? 2 : hasScope() ? 1 : 0; }
    Id scope() const { return hasScope() ? arg(0) : Id::None; }
    /// `Reduce` for an instruction that has none.
    spv::GroupOperation operation() const {
        return hasOperation() ? literal<spv::GroupOperation>(1) : spv::GroupOperation::Reduce;
    }
    /// The value or predicate that each invocation brings. None for OpGroupNonUniformElect.
    Id value() const { return optionalArg(valueAt()); }
    /// The lane, mask, delta, direction or bit index of a broadcast, shuffle, rotation, quad swap or bit extract.
    Id selector() const { return hasOperation() ? Id::None : optionalArg(valueAt() + 1); }
    /// Of a clustered reduction or a rotation. A partitioned operation has its ballot here.
    Id clusterSize() const { return optionalArg(3); }
};

struct SetMeshOutputs : Of<OpSetMeshOutputsEXT> {
    using Of::Of;
    Id vertexCount() const { return arg(0); }
    Id primitiveCount() const { return arg(1); }
};

struct EmitMeshTasks : Of<OpEmitMeshTasksEXT> {
    using Of::Of;
    Id groupCount(uint32_t axis) const { return arg(axis); }
    Id payload() const { return optionalArg(3); }
};

} // namespace muster::view
