// The rewrite rules that rest on single bits of an integer, such as (x | 12) & 4 = 4.
#include "passes/transform/optimize/rewriter.hpp"

#include <cstdint>

namespace muster {
namespace {

/// The bits of a scalar integer that are surely set, and those that may be. They are also its unsigned bounds.
struct KnownBits {
    uint64_t surely = 0;
    uint64_t maybe = 0;
};

/// The rules run on every such instruction, so they look only this far back.
constexpr int maxBitsDepth = 3;

KnownBits knownBitsOf(const Module& module, Id value, int depth) {
    const uint32_t width = module.op(module.type(value)) == OpTypeInt ? bitWidth(module, module.type(value)) : 0;
    if (width == 0) return {0, UINT64_MAX};
    const KnownBits unknown{0, widthMask(width)};
    if (const auto bits = constantBits(module, value)) return {*bits, *bits};
    if (depth == 0) return unknown;
    const auto operand = [&](uint32_t i) { return knownBitsOf(module, module.arg(value, i), depth - 1); };
    switch (const Op op = module.op(value)) {
    case OpBitwiseAnd:
    case OpBitwiseOr: {
        const KnownBits a = operand(0);
        const KnownBits b = operand(1);
        return op == OpBitwiseAnd ? KnownBits{a.surely & b.surely, a.maybe & b.maybe}
                                  : KnownBits{a.surely | b.surely, a.maybe | b.maybe};
    }
    case OpSelect: {
        const KnownBits a = operand(1);
        const KnownBits b = operand(2);
        return {a.surely & b.surely, a.maybe | b.maybe};
    }
    case OpShiftLeftLogical:
    case OpShiftRightLogical: {
        const uint64_t distance = constantBits(module, module.arg(value, 1)).value_or(width);
        if (distance >= width) return unknown;
        const KnownBits a = operand(0);
        if (op == OpShiftRightLogical) return {a.surely >> distance, a.maybe >> distance};
        return {a.surely << distance & unknown.maybe, a.maybe << distance & unknown.maybe};
    }
    case OpBitcast:
    case OpUConvert: {
        const KnownBits a = operand(0);
        return {a.surely & unknown.maybe, a.maybe & unknown.maybe};
    }
    default: return unknown;
    }
}

} // namespace

Id Rewriter::useKnownBits(Id inst) {
    const Id type = module.type(inst);
    const Op op = module.op(inst);
    const bool hasConstant = isConstant(module, left(inst)) || isConstant(module, right(inst));
    // Relaxed precision leaves the high bits open.
    if (!hasConstant || !isPlain(inst, op) || module.op(module.type(left(inst))) != OpTypeInt) return Id::None;
    if (module.op(type) == OpTypeInt) {
        const KnownBits result = knownBitsOf(module, inst, maxBitsDepth + 1);
        if (result.surely == result.maybe && canFormConstant(module, type))
            return makeConstant(module, type, result.surely);
        if (op != OpBitwiseAnd && op != OpBitwiseOr) return Id::None;
    }
    const KnownBits a = knownBitsOf(module, left(inst), maxBitsDepth);
    const KnownBits b = knownBitsOf(module, right(inst), maxBitsDepth);
    const bool aHasNoMore = (a.maybe & ~b.surely) == 0;
    const bool bHasNoMore = (b.maybe & ~a.surely) == 0;
    const auto decide = [&](bool isTrue, bool isFalse) {
        return isTrue || isFalse ? boolConstant(module, isTrue) : Id::None;
    };
    const bool differ = ((a.surely & ~b.maybe) | (b.surely & ~a.maybe)) != 0;
    switch (op) {
    case OpBitwiseAnd:
        return aHasNoMore || bHasNoMore ? resultIs(inst, aHasNoMore ? left(inst) : right(inst)) : Id::None;
    case OpBitwiseOr:
        return aHasNoMore || bHasNoMore ? resultIs(inst, aHasNoMore ? right(inst) : left(inst)) : Id::None;
    case OpIEqual: return decide(false, differ);
    case OpINotEqual: return decide(differ, false);
    case OpULessThan: return decide(a.maybe < b.surely, a.surely >= b.maybe);
    case OpULessThanEqual: return decide(a.maybe <= b.surely, a.surely > b.maybe);
    case OpUGreaterThan: return decide(a.surely > b.maybe, a.maybe <= b.surely);
    case OpUGreaterThanEqual: return decide(a.surely >= b.maybe, a.maybe < b.surely);
    default: return Id::None;
    }
}

} // namespace muster
