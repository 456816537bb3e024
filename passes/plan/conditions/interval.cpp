#include "passes/plan/conditions/interval.hpp"

#include "ir/types.hpp"

#include <bit>
#include <cfloat>
#include <cmath>

namespace muster::plan {
namespace {

constexpr int64_t powerOfTwo(int64_t exponent) { return int64_t{1} << exponent; }

Interval shifted(Interval values, int64_t by) { return {values.low + by, values.high + by}; }
int64_t spanOf(Interval values) { return values.high - values.low; }
Interval hull(std::initializer_list<int64_t> values) { return {std::min(values), std::max(values)}; }

/// The same values, starting in the 2^width numbers from `least` on.
Interval movedTo(Interval values, int64_t least, uint32_t width) {
    return shifted(values, -((values.low - least) >> width) * powerOfTwo(width));
}

Interval wrapped(Interval values, uint32_t width) {
    if (width == 64) return values;
    if (!values.isWithin(-powerOfTwo(61), powerOfTwo(61)) || spanOf(values) >= powerOfTwo(width) - 1)
        return everything(width);
    return movedTo(values, width == 1 ? 0 : -powerOfTwo(width - 1), width);
}

Interval seenFrom(Interval values, int64_t least, uint32_t width) {
    const Interval all = shifted(everything(width), least);
    if (values == Interval{}) return all;
    const Interval moved = movedTo(values, least, width);
    return moved.high <= all.high ? moved : all;
}

Interval negated(Interval values) { return values.low == INT64_MIN ? Interval{} : Interval{-values.high, -values.low}; }
Interval truthOf(bool mayBeFalse, bool mayBeTrue) { return {mayBeFalse ? 0 : 1, mayBeTrue ? 1 : 0}; }
Interval lesser(Interval a, Interval b) { return {std::min(a.low, b.low), std::min(a.high, b.high)}; }
Interval greater(Interval a, Interval b) { return {std::max(a.low, b.low), std::max(a.high, b.high)}; }
Interval magnitude(Interval a) {
    if (a.low == INT64_MIN) return {};
    return {std::max({a.low, -a.high, int64_t{0}}), std::max(-a.low, a.high)};
}
int64_t onesUpTo(int64_t value) {
    return static_cast<int64_t>(widthMask(std::bit_width(static_cast<uint64_t>(value))));
}

Interval evaluateBitwise(Op op, Interval a, Interval b, uint32_t width) {
    if (a.isSingle() && b.isSingle()) {
        const int64_t bits = op == OpBitwiseAnd ? a.low & b.low : op == OpBitwiseOr ? a.low | b.low : a.low ^ b.low;
        return {bits, bits};
    }
    a = asUnsigned(a, width);
    b = asUnsigned(b, width);
    if (op == OpBitwiseAnd) return fromUnsigned({0, std::min(a.high, b.high)});
    return fromUnsigned({op == OpBitwiseOr ? std::max(a.low, b.low) : 0, onesUpTo(std::max(a.high, b.high))});
}

Interval evaluateShift(Op op, Interval a, Interval amount, uint32_t width) {
    if (amount.high >= width) amount = {0, width - 1};
    if (op == OpShiftLeftLogical)
        return amount.high < 63 ? product(a, {powerOfTwo(amount.low), powerOfTwo(amount.high)}) : Interval{};
    a = withSign(a, width, op == OpShiftRightArithmetic);
    if (op == OpShiftRightLogical && a.high == INT64_MAX)
        return amount.low == 0 ? Interval{} : Interval{0, static_cast<int64_t>(UINT64_MAX >> amount.low)};
    return hull({a.low >> amount.low, a.low >> amount.high, a.high >> amount.low, a.high >> amount.high});
}

Interval evaluateDivision(Op op, Interval a, Interval b, uint32_t width) {
    const bool isSigned = op != OpUDiv && op != OpUMod;
    a = withSign(a, width, isSigned);
    b = withSign(b, width, isSigned);
    if (b.low < 0) return {};
    b = greater(b, {1, 1});
    if (op == OpUDiv && (a.high == INT64_MAX || b.high == INT64_MAX)) return fromUnsigned({0, a.high});
    if (op == OpUDiv || op == OpSDiv) return hull({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
    if (a.isWithin(0, b.low - 1)) return a;
    if (a.isSingle() && b.isSingle() && a.low >= 0) return hull({a.low % b.low});
    if (b.high == INT64_MAX) return a.low >= 0 ? fromUnsigned({0, a.high}) : Interval{};
    // Vulkan leaves the remainder of a negative number undefined, and devices do differ in its sign.
    return a.low < 0 ? Interval{1 - b.high, b.high - 1} : Interval{0, std::min(a.high, b.high - 1)};
}

Interval evaluateExtendedInteger(GLSLstd450 op, Interval a, Interval b, uint32_t width) {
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

Interval evaluateInteger(const Terms& terms, const Term& term, const std::array<Interval, 3>& operands) {
    const auto& [a, b, c] = operands;
    const uint32_t width = wrapWidth(terms[term.operands[0]]);
    switch (term.op) {
    case OpConstant: return hull({signExtend(term.bits, term.width)});
    case OpIAdd: return sum(a, b);
    case OpISub: return sum(a, negated(b));
    case OpSNegate: return negated(a);
    case OpNot: return {~a.high, ~a.low};
    case OpIMul: return product(a, b);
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
    case OpBitFieldUExtract: return c.isWithin(0, 62) ? Interval{0, powerOfTwo(c.high) - 1} : Interval{};
    case OpLogicalNot: return {1 - a.high, 1 - a.low};
    case OpLogicalAnd: return lesser(a, b);
    case OpLogicalOr: return greater(a, b);
    case OpIEqual: return truthOf(!a.isSingle() || a != b, !meet(a, b, width).isEmpty());
    case OpULessThan:
    case OpSLessThan: {
        const Interval x = withSign(a, width, term.op == OpSLessThan);
        const Interval y = withSign(b, width, term.op == OpSLessThan);
        return truthOf(x.high >= y.low, x.low < y.high || y.high == INT64_MAX);
    }
    case OpExtInst: return evaluateExtendedInteger(static_cast<GLSLstd450>(term.bits), a, b, width);
    default: return {};
    }
}

float floatOfKey(int64_t key) {
    const auto size =
        std::bit_cast<float>(static_cast<uint32_t>(std::abs(std::clamp<int64_t>(key, -0x7F800000, 0x7F800000))));
    return key < 0 ? -size : size;
}

/// For an operation that is monotonic in each operand. Devices may flush what is tiny to zero.
template <class Operation>
Interval atCorners(Interval a, Interval b, Operation operation) {
    Interval result{INT64_MAX, INT64_MIN};
    for (const int64_t x : {a.low, a.high}) {
        for (const int64_t y : {b.low, b.high}) {
            const float value = operation(floatOfKey(x), floatOfKey(y));
            const int64_t key = std::isnan(value) || std::abs(value) < FLT_MIN ? 0 : floatKey(value);
            result = join(result, {key, key}, 64);
        }
    }
    return result;
}

Interval evaluateFloat(const Terms& terms, const Term& term, const std::array<Interval, 3>& operands) {
    const Interval finite{floatKey(-INFINITY), floatKey(INFINITY)};
    const Interval notNegative{0, finite.high};
    const Interval a = meet(operands[0], finite, 64);
    const Interval b = meet(operands[1], finite, 64);
    switch (term.op) {
    case OpConstant: return hull({floatKey(std::bit_cast<float>(static_cast<uint32_t>(term.bits)))});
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
        return {floatOfKey(a.low) / floatOfKey(b.high) > 1e-30F && floatOfKey(b.high) < 1e30F ? 1 : 0, finite.high};
    case OpConvertUToF: return notNegative;
    case OpConvertSToF:
        return asSigned(operands[0], wrapWidth(terms[term.operands[0]])).low >= 0 ? notNegative : finite;
    case OpExtInst: break;
    default: return {};
    }
    // Where one operand is NaN the result may be the other, so only a constant bounds it.
    const auto isNumber = [&](size_t i) { return terms[term.operands[i]].op == OpConstant; };
    const Interval either = join(isNumber(0) ? a : Interval{1, 0}, isNumber(1) ? b : Interval{1, 0}, 64);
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
    case GLSLstd450SmoothStep: return {0, floatKey(1)};
    default: return {};
    }
}

} // namespace

Interval everything(uint32_t width) { return width == 64 ? Interval{} : Interval{0, powerOfTwo(width) - 1}; }

Interval asSigned(Interval values, uint32_t width) {
    return width == 64 ? values : seenFrom(values, -powerOfTwo(width - 1), width);
}

Interval asUnsigned(Interval values, uint32_t width) {
    if (width == 64) return values.low >= 0 ? values : Interval{0, INT64_MAX};
    return seenFrom(values, 0, width);
}

bool contains(Interval values, int64_t value, uint32_t width) { return !meet(values, {value, value}, width).isEmpty(); }

Interval meet(Interval a, Interval b, uint32_t width) {
    const auto overlap = [](Interval x, Interval y) {
        return Interval{std::max(x.low, y.low), std::min(x.high, y.high)};
    };
    if (width == 64 || a.isEmpty() || b.isEmpty()) return overlap(a, b);
    a = wrapped(a, width);
    b = wrapped(b, width);
    const Interval moved = movedTo(b, a.low, width);
    const Interval upper = overlap(a, moved);
    const Interval lower = overlap(a, shifted(moved, -powerOfTwo(width)));
    if (!upper.isEmpty() && !lower.isEmpty()) return spanOf(a) <= spanOf(b) ? a : b;
    const Interval common = upper.isEmpty() ? lower : upper;
    return common.isEmpty() ? common : wrapped(common, width);
}

Interval join(Interval a, Interval b, uint32_t width) {
    if (a.isEmpty() || b.isEmpty()) return a.isEmpty() ? b : a;
    const auto both = [&](Interval x) { return Interval{std::min(a.low, x.low), std::max(a.high, x.high)}; };
    if (width == 64) return both(b);
    const Interval moved = movedTo(b, a.low, width);
    const Interval upward = both(moved);
    const Interval downward = both(shifted(moved, -powerOfTwo(width)));
    return wrapped(spanOf(upward) <= spanOf(downward) ? upward : downward, width);
}

Interval widen(Interval a, Interval b, uint32_t width) {
    if (width == 1) return join(a, b, width);
    const Interval old = asSigned(a, width);
    const Interval both = join(old, asSigned(b, width), 64);
    const Interval all = asSigned(everything(width), width);
    const int64_t far = powerOfTwo(width - 2);
    Interval result = old;
    if (both.high > old.high) result.high = both.high <= far ? far : all.high;
    if (both.low < old.low) result.low = both.low >= 0 ? 0 : both.low >= -far ? -far : all.low;
    return wrapped(result, width);
}

Interval sum(Interval a, Interval b) {
    if ((b.high > 0 && a.high > INT64_MAX - b.high) || (b.low < 0 && a.low < INT64_MIN - b.low)) return {};
    return {a.low + b.low, a.high + b.high};
}

Interval product(Interval a, Interval b) {
    const auto size = [](Interval x) { return std::max(-static_cast<double>(x.low), static_cast<double>(x.high)); };
    if (size(a) * size(b) > 0x1.8p62) return {};
    return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
}

int64_t floatKey(float value) {
    const int64_t size = std::bit_cast<uint32_t>(value) & 0x7FFFFFFFU;
    return std::signbit(value) ? -size : size;
}

Interval evaluate(const Terms& terms, const Term& term, const std::array<Interval, 3>& operands) {
    if (term.width == 0) return {};
    if (term.isFloat) return evaluateFloat(terms, term, operands);
    return wrapped(evaluateInteger(terms, term, operands), term.width);
}

} // namespace muster::plan
