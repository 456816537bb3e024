#include "passes/analysis/integers/term_ranges.hpp"

#include "ir/types.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace muster::analysis {
namespace {

Range hull(std::initializer_list<int64_t> values) { return {std::min(values), std::max(values)}; }

/// A result that has saturated may have wrapped.
Range unlessSaturated(Range values) { return values.isBounded() ? values : Range{}; }
Range negated(Range values) { return values.low == INT64_MIN ? Range{} : Range{-values.high, -values.low}; }
Range truthOf(bool mayBeFalse, bool mayBeTrue) { return {mayBeFalse ? 0 : 1, mayBeTrue ? 1 : 0}; }
Range magnitude(Range a) {
    if (a.low == INT64_MIN) return {};
    return {std::max({a.low, -a.high, int64_t{0}}), std::max(-a.low, a.high)};
}
int64_t onesUpTo(int64_t value) {
    return static_cast<int64_t>(widthMask(std::bit_width(static_cast<uint64_t>(value))));
}

Range evaluateBitwise(Op op, Range a, Range b, uint32_t width) {
    if (a.isSingle() && b.isSingle()) {
        const int64_t bits = op == OpBitwiseAnd ? a.low & b.low : op == OpBitwiseOr ? a.low | b.low : a.low ^ b.low;
        return {bits, bits};
    }
    a = asUnsigned(a, width);
    b = asUnsigned(b, width);
    if (op == OpBitwiseAnd) return fromUnsigned({0, std::min(a.high, b.high)});
    return fromUnsigned({op == OpBitwiseOr ? std::max(a.low, b.low) : 0, onesUpTo(std::max(a.high, b.high))});
}

Range evaluateShift(Op op, Range a, Range amount, uint32_t width) {
    if (amount.high >= width) amount = {0, width - 1};
    if (op == OpShiftLeftLogical)
        return amount.high < 63 ? unlessSaturated(a * Range{powerOfTwo(amount.low), powerOfTwo(amount.high)}) : Range{};
    a = withSign(a, width, op == OpShiftRightArithmetic);
    if (op == OpShiftRightLogical && a.high == INT64_MAX)
        return amount.low == 0 ? Range{} : Range{0, static_cast<int64_t>(UINT64_MAX >> amount.low)};
    return hull({a.low >> amount.low, a.low >> amount.high, a.high >> amount.low, a.high >> amount.high});
}

Range evaluateDivision(Op op, Range a, Range b, uint32_t width) {
    const bool isSigned = op != OpUDiv && op != OpUMod;
    a = withSign(a, width, isSigned);
    b = withSign(b, width, isSigned);
    if (b.low < 0) return {};
    b = greater(b, {1, 1});
    if (op == OpUDiv && (a.high == INT64_MAX || b.high == INT64_MAX)) return fromUnsigned({0, a.high});
    if (op == OpUDiv || op == OpSDiv) return hull({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
    if (a.isWithin({0, b.low - 1})) return a;
    if (a.isSingle() && b.isSingle() && a.low >= 0) return hull({a.low % b.low});
    if (b.high == INT64_MAX) return a.low >= 0 ? fromUnsigned({0, a.high}) : Range{};
    // Vulkan leaves the remainder of a negative number undefined, and devices do differ in its sign.
    return a.low < 0 ? Range{1 - b.high, b.high - 1} : Range{0, std::min(a.high, b.high - 1)};
}

Range evaluateExtendedInteger(GLSLstd450 op, Range a, Range b, uint32_t width) {
    switch (op) {
    case GLSLstd450UMin: return fromUnsigned(lesser(asUnsigned(a, width), asUnsigned(b, width)));
    case GLSLstd450UMax: return fromUnsigned(greater(asUnsigned(a, width), asUnsigned(b, width)));
    case GLSLstd450SMin: return lesser(asSigned(a, width), asSigned(b, width));
    case GLSLstd450SMax: return greater(asSigned(a, width), asSigned(b, width));
    case GLSLstd450SAbs: return magnitude(asSigned(a, width));
    case GLSLstd450SSign: return {-1, 1};
    case GLSLstd450FindILsb:
    case GLSLstd450FindUMsb: return {contains(a, 0, width) ? -1 : 0, width - 1};
    case GLSLstd450FindSMsb: return {-1, width - 1};
    default: return {};
    }
}

Range evaluateInteger(const Terms& terms, const Term& term, const std::array<Range, 3>& operands) {
    const auto& [a, b, c] = operands;
    const uint32_t width = wrapWidth(terms[term.operands[0]]);
    switch (term.op) {
    case OpConstant: return hull({signExtend(term.bits, term.width)});
    case OpIAdd: return unlessSaturated(a + b);
    case OpISub: return unlessSaturated(a - b);
    case OpSNegate: return negated(a);
    case OpNot: return {~a.high, ~a.low};
    case OpIMul: return unlessSaturated(a * b);
    case OpBitwiseAnd:
    case OpBitwiseOr:
    case OpBitwiseXor: return evaluateBitwise(term.op, a, b, width);
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpShiftRightArithmetic:
        return evaluateShift(term.op, a, asUnsigned(b, wrapWidth(terms[term.operands[1]])), width);
    case OpUDiv:
    case OpSDiv:
    case OpUMod:
    case OpSMod:
    case OpSRem: return evaluateDivision(term.op, a, b, width);
    case OpUConvert: return fromUnsigned(asUnsigned(a, width));
    case OpSConvert: return asSigned(a, width);
    case OpBitCount: return {0, width};
    case OpBitFieldUExtract: return c.isWithin({0, 62}) ? Range{0, powerOfTwo(c.high) - 1} : Range{};
    case OpLogicalNot: return {1 - a.high, 1 - a.low};
    case OpLogicalAnd: return lesser(a, b);
    case OpLogicalOr: return greater(a, b);
    case OpIEqual: return truthOf(!a.isSingle() || a != b, !meet(a, b, width).isEmpty());
    case OpULessThan:
    case OpSLessThan: {
        const Range x = withSign(a, width, term.op == OpSLessThan);
        const Range y = withSign(b, width, term.op == OpSLessThan);
        return truthOf(x.high >= y.low, x.low < y.high || y.high == INT64_MAX);
    }
    case OpExtInst: return evaluateExtendedInteger(static_cast<GLSLstd450>(term.bits), a, b, width);
    default: return {};
    }
}

float floatOfOrder(int64_t key) {
    const auto size =
        std::bit_cast<float>(static_cast<uint32_t>(std::abs(std::clamp<int64_t>(key, -0x7F800000, 0x7F800000))));
    return key < 0 ? -size : size;
}

/// For an operation that is monotonic in each operand. Devices may flush what is tiny to zero.
template <class Operation>
Range atCorners(Range a, Range b, Operation operation) {
    Range result{INT64_MAX, INT64_MIN};
    for (const int64_t x : {a.low, a.high}) {
        for (const int64_t y : {b.low, b.high}) {
            const float value = operation(floatOfOrder(x), floatOfOrder(y));
            const int64_t key = std::isnan(value) || std::abs(value) < FLT_MIN ? 0 : orderOfFloat(value);
            result = join(result, {key, key}, 64);
        }
    }
    return result;
}

Range evaluateFloat(const Terms& terms, const Term& term, const std::array<Range, 3>& operands) {
    const Range finite{orderOfFloat(-INFINITY), orderOfFloat(INFINITY)};
    const Range notNegative{0, finite.high};
    const Range a = meet(operands[0], finite, 64);
    const Range b = meet(operands[1], finite, 64);
    switch (term.op) {
    case OpConstant: return hull({orderOfFloat(std::bit_cast<float>(static_cast<uint32_t>(term.bits)))});
    case OpFNegate: return negated(a);
    case OpFAdd: return atCorners(a, b, [](float x, float y) { return x + y; });
    case OpFSub: return atCorners(a, b, [](float x, float y) { return x - y; });
    case OpFMul: {
        const bool isSquare = term.operands[0] == term.operands[1];
        return atCorners(isSquare ? magnitude(a) : a, isSquare ? magnitude(a) : b,
                         [](float x, float y) { return x * y; });
    }
    case OpFDiv:
        if (a.low < 0 || b.low <= 0) return {};
        // Division is inexact on devices, so only the sign is sure.
        return {floatOfOrder(a.low) / floatOfOrder(b.high) > 1e-30F && floatOfOrder(b.high) < 1e30F ? 1 : 0,
                finite.high};
    case OpConvertUToF: return notNegative;
    case OpConvertSToF:
        return asSigned(operands[0], wrapWidth(terms[term.operands[0]])).low >= 0 ? notNegative : finite;
    case OpExtInst: break;
    default: return {};
    }
    // Where one operand is NaN the result may be the other, so only a constant bounds it.
    const auto isNumber = [&](size_t i) { return terms[term.operands[i]].op == OpConstant; };
    const Range either = join(isNumber(0) ? a : Range::nothing(), isNumber(1) ? b : Range::nothing(), 64);
    switch (term.bits) {
    case GLSLstd450FAbs: return magnitude(a);
    case GLSLstd450FMin:
    case GLSLstd450NMin: return either.isEmpty() ? join(a, b, 64) : join(lesser(a, b), either, 64);
    case GLSLstd450FMax:
    case GLSLstd450NMax: return either.isEmpty() ? join(a, b, 64) : join(greater(a, b), either, 64);
    case GLSLstd450Sqrt:
    case GLSLstd450InverseSqrt:
    case GLSLstd450Exp:
    case GLSLstd450Exp2:
    case GLSLstd450Pow: return notNegative;
    case GLSLstd450Fract:
    case GLSLstd450Step:
    case GLSLstd450SmoothStep: return {0, orderOfFloat(1)};
    default: return {};
    }
}

} // namespace

int64_t orderOfFloat(float value) {
    const int64_t size = std::bit_cast<uint32_t>(value) & 0x7FFFFFFFU;
    return std::signbit(value) ? -size : size;
}

Range rangeOfOperation(const Terms& terms, const Term& term, const std::array<Range, 3>& operands) {
    if (term.width == 0) return {};
    if (term.isFloat) return evaluateFloat(terms, term, operands);
    return wrapped(evaluateInteger(terms, term, operands), term.width);
}

} // namespace muster::analysis
