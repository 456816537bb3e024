// Barriers and subgroup operations.
#include "ir/types.hpp"
#include "passes/execute/arithmetic/floats.hpp"
#include "passes/execute/translate/translator.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace muster::execute {
namespace {

struct Reduction {
    Opcode opcode;
    uint64_t identity;
};

std::optional<Reduction> reductionOf(Op op, uint32_t width) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const uint64_t ones = widthMask(width);
    switch (op) {
    case OpGroupNonUniformIAdd: return Reduction{OpIAdd, 0};
    case OpGroupNonUniformFAdd: return Reduction{OpFAdd, 0};
    case OpGroupNonUniformIMul: return Reduction{OpIMul, 1};
    case OpGroupNonUniformFMul: return Reduction{OpFMul, encodeFloat(1, width)};
    case OpGroupNonUniformSMin: return Reduction{GLSLstd450SMin, ones >> 1};
    case OpGroupNonUniformUMin: return Reduction{GLSLstd450UMin, ones};
    case OpGroupNonUniformFMin: return Reduction{GLSLstd450NMin, encodeFloat(infinity, width)};
    case OpGroupNonUniformSMax: return Reduction{GLSLstd450SMax, ones ^ ones >> 1};
    case OpGroupNonUniformUMax: return Reduction{GLSLstd450UMax, 0};
    case OpGroupNonUniformFMax: return Reduction{GLSLstd450NMax, encodeFloat(-infinity, width)};
    case OpGroupNonUniformAll:
    case OpSubgroupAllKHR:
    case OpGroupNonUniformQuadAllKHR:
    case OpGroupNonUniformLogicalAnd:
    case OpGroupNonUniformBitwiseAnd: return Reduction{OpBitwiseAnd, ones};
    case OpGroupNonUniformAny:
    case OpSubgroupAnyKHR:
    case OpGroupNonUniformQuadAnyKHR:
    case OpGroupNonUniformLogicalOr:
    case OpGroupNonUniformBitwiseOr: return Reduction{OpBitwiseOr, 0};
    case OpGroupNonUniformLogicalXor:
    case OpGroupNonUniformBitwiseXor: return Reduction{OpBitwiseXor, 0};
    default: return std::nullopt;
    }
}

} // namespace

Semantics Translator::semanticsOf(Id scope, Id semantics) {
    using Bit = spv::MemorySemanticsMask;
    const view::Mask<Bit> mask{static_cast<uint32_t>(constants.valueOf(semantics))};
    Spaces spaces = 0;
    if (mask.has(Bit::WorkgroupMemory | Bit::OutputMemory)) spaces |= bitOf(Space::Shared);
    if (mask.has(Bit::UniformMemory)) spaces |= bitOf(Space::Buffer);
    if (mask.has(Bit::ImageMemory)) spaces |= bitOf(Space::Image);
    // Old front ends name the memory of a barrier and no order.
    const bool isBoth = mask.has(Bit::AcquireRelease | Bit::SequentiallyConsistent) ||
                        (view::Barrier{module, inst} && !mask.has(Bit::Acquire | Bit::Release));
    const auto reach = static_cast<spv::Scope>(constants.valueOf(scope));
    return {.released = isBoth || mask.has(Bit::Release) ? spaces : Spaces{0},
            .acquired = isBoth || mask.has(Bit::Acquire) ? spaces : Spaces{0},
            .reach = reach == spv::Scope::Workgroup                                     ? Reach::Workgroup
                     : reach == spv::Scope::Subgroup || reach == spv::Scope::Invocation ? Reach::Subgroup
                                                                                        : Reach::Device};
}

void Translator::translateBarrier() {
    const view::Barrier barrier{module, inst};
    Step step{.action = Action::Fence, .semantics = semanticsOf(barrier.memoryScope(), barrier.semantics())};
    // The first half of a split barrier only releases. Nothing waits before the second.
    if (barrier.isControl() && barrier.op() != OpControlBarrierArriveINTEL) {
        const bool isOfSubgroup =
            static_cast<spv::Scope>(constants.valueOf(barrier.executionScope())) == spv::Scope::Subgroup;
        step.action = isOfSubgroup ? Action::SubgroupBarrier : Action::Barrier;
        code.usesSubgroups |= isOfSubgroup;
        if (!isOfSubgroup) splitBlock();
        if (!isOfSubgroup && model == spv::ExecutionModel::TessellationControl) {
            step.semantics.released |= bitOf(Space::Shared);
            step.semantics.reach = std::max(step.semantics.reach, Reach::Workgroup);
        }
    }
    emit(step, step.action == Action::SubgroupBarrier ? 16 : 4);
}

void Translator::reduce(Slot target, Slot value, Opcode opcode, uint32_t width, uint64_t identity, Action action,
                        uint32_t cluster) {
    const Format format = formatOf(width, width);
    emit({.action = action,
          .format = format,
          .result = target,
          .in = {value, slots.constant(identity)},
          .detail = cluster,
          .kernel = findOperation(opcode, format).kernel},
         8);
}

bool Translator::translateSubgroupArithmetic() {
    const view::SubgroupOp group{module, inst};
    const std::optional<Reduction> reduction = reductionOf(group.op(), widthOf(inst));
    if (!reduction) return false;
    requireIeee(inst);
    Action action = Action::Reduce;
    uint64_t cluster = code.subgroupSize;
    switch (group.operation()) {
    case spv::GroupOperation::Reduce: break;
    case spv::GroupOperation::InclusiveScan: action = Action::InclusiveScan; break;
    case spv::GroupOperation::ExclusiveScan: action = Action::ExclusiveScan; break;
    case spv::GroupOperation::ClusteredReduce: cluster = constants.valueOf(group.clusterSize()); break;
    default: throw Lack{};
    }
    if (group.op() == OpGroupNonUniformQuadAllKHR || group.op() == OpGroupNonUniformQuadAnyKHR) cluster = 4;
    const Value value = valueOf(group.value());
    const Value result = newResult();
    const bool fits = std::has_single_bit(cluster) && cluster <= code.subgroupSize;
    if (!fits) emit({.action = Action::Undefine, .result = result.slot, .count = result.size}, result.size);
    for (uint32_t i = 0; fits && i < result.size; ++i)
        reduce(result[i], value[i], reduction->opcode, widthOf(inst), reduction->identity, action,
               static_cast<uint32_t>(cluster));
    return true;
}

bool Translator::translateBallotQuery() {
    const view::SubgroupOp group{module, inst};
    const Op op = group.op();
    if (op < OpGroupNonUniformInverseBallot || op > OpGroupNonUniformBallotFindMSB) return false;
    const Value ballot = valueOf(group.value());
    const Slot low = compute(Helper::ShiftAndOr, 64, {ballot[0], ballot[1], slots.constant(32)});
    const Slot high = compute(Helper::ShiftAndOr, 64, {ballot[2], ballot[3], slots.constant(32)});
    const Slot lane = builtIn(spv::BuiltIn::SubgroupLocalInvocationId);
    const Slot size = slots.constant(code.subgroupSize);
    Slot third = size;
    if (op == OpGroupNonUniformInverseBallot || group.operation() == spv::GroupOperation::ExclusiveScan) third = lane;
    if (group.operation() == spv::GroupOperation::InclusiveScan) third = compute(OpIAdd, 32, {lane, slots.constant(1)});
    if (op == OpGroupNonUniformBallotBitExtract) third = valueOf(group.selector()).slot;
    const Helper helper = op == OpGroupNonUniformBallotBitCount  ? Helper::BallotCount
                          : op == OpGroupNonUniformBallotFindLSB ? Helper::BallotLowest
                          : op == OpGroupNonUniformBallotFindMSB ? Helper::BallotHighest
                                                                 : Helper::BallotBit;
    const Slot operands[] = {low, high, third, size};
    computeInto(newResult().slot, helper, formatOf(64, widthOf(inst)), operands);
    return true;
}

/// The lane of its subgroup from which each lane reads. It may be outside the subgroup.
std::optional<Slot> Translator::shuffleSource() {
    const view::SubgroupOp group{module, inst};
    const Slot lane = builtIn(spv::BuiltIn::SubgroupLocalInvocationId);
    const auto with = [&](Op op, Slot a, Slot b) { return compute(op, 64, {a, b}); };
    const auto selector = [&] { return valueOf(group.selector()).slot; };
    const auto withinCluster = [&](uint64_t size, Slot position) {
        const Slot start = with(OpBitwiseAnd, lane, slots.constant(~(size - 1)));
        return with(OpBitwiseOr, start, with(OpBitwiseAnd, position, slots.constant(size - 1)));
    };
    switch (group.op()) {
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformShuffle:
    case OpSubgroupReadInvocationKHR: return selector();
    case OpGroupNonUniformShuffleXor: return with(OpBitwiseXor, lane, selector());
    case OpGroupNonUniformShuffleUp: return with(OpISub, lane, selector());
    case OpGroupNonUniformShuffleDown: return with(OpIAdd, lane, selector());
    case OpGroupNonUniformQuadBroadcast: return withinCluster(4, selector());
    // The directions are horizontal, vertical and diagonal: 0, 1 and 2 flip the first bit, the second, or both.
    case OpGroupNonUniformQuadSwap: return with(OpBitwiseXor, lane, with(OpIAdd, selector(), slots.constant(1)));
    case OpGroupNonUniformRotateKHR:
        return withinCluster(group.clusterSize() != Id::None ? constants.valueOf(group.clusterSize())
                                                             : code.subgroupSize,
                             with(OpIAdd, lane, selector()));
    default: return std::nullopt;
    }
}

bool Translator::translateSubgroup() {
    const view::SubgroupOp group{module, inst};
    if (!group) return false;
    code.usesSubgroups = true;
    if (group.hasScope() && static_cast<spv::Scope>(constants.valueOf(group.scope())) != spv::Scope::Subgroup)
        throw Lack{};
    if (translateSubgroupArithmetic() || translateBallotQuery()) return true;
    const auto first = [&](Slot value) {
        const Slot result = slots.temporary(1).slot;
        emit({.action = Action::BroadcastFirst, .result = result, .in = {value}}, 2);
        return result;
    };
    const Op op = group.op();
    if (op == OpGroupNonUniformElect) {
        const Slot lane = builtIn(spv::BuiltIn::SubgroupLocalInvocationId);
        const Slot isFirst = compute(OpIEqual, 32, {first(lane), lane});
        defineAs({&isFirst, 1});
        return true;
    }
    const Value value = valueOf(group.value());
    if (op == OpGroupNonUniformBallot || op == OpSubgroupBallotKHR) {
        if (resultSize() != 4) throw Lack{};
        emit({.action = Action::Ballot, .result = newResult().slot, .in = {value.slot}, .count = 4}, 6);
    } else if (op == OpGroupNonUniformBroadcastFirst || op == OpSubgroupFirstInvocationKHR) {
        const Value result = newResult();
        for (uint32_t i = 0; i < result.size; ++i)
            emit({.action = Action::BroadcastFirst, .result = result[i], .in = {value[i]}}, 2);
    } else if (op == OpGroupNonUniformAllEqual || op == OpSubgroupAllEqualKHR) {
        requireIeee(inst);
        const Op equal =
            view::FloatType{module, scalarType(module, module.type(group.value()))} ? OpFOrdEqual : OpIEqual;
        Slot isSame = slots.constant(1);
        for (uint32_t i = 0; i < value.size; ++i)
            isSame = compute(OpLogicalAnd, 1,
                             {isSame, convert(equal, widthOf(group.value()), 1, {first(value[i]), value[i]})});
        reduce(newResult().slot, isSame, OpLogicalAnd, 1, 1, Action::Reduce, code.subgroupSize);
    } else if (const std::optional<Slot> source = shuffleSource()) {
        const Value result = newResult();
        for (uint32_t i = 0; i < result.size; ++i)
            emit({.action = Action::Shuffle, .result = result[i], .in = {value[i], *source}}, 3);
    } else {
        return false;
    }
    return true;
}

} // namespace muster::execute
