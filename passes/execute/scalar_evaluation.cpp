#include "passes/execute/scalar_evaluation.hpp"

#include "ir/types.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace muster {
namespace {

using Bits = std::optional<uint64_t>;

constexpr int mantissaBits(uint32_t width) { return width == 16 ? 10 : width == 32 ? 23 : 52; }
constexpr int exponentBias(uint32_t width) { return width == 16 ? 15 : width == 32 ? 127 : 1023; }

Bits evaluateDivision(Op op, Scalar left, Scalar right) {
    if (right.bits == 0) return std::nullopt;
    if (op == OpUDiv) return left.bits / right.bits;
    if (op == OpUMod) return left.bits % right.bits;
    const int64_t a = signExtend(left.bits, left.width);
    const int64_t b = signExtend(right.bits, right.width);
    if (b == -1 && left.bits == uint64_t{1} << (left.width - 1)) return std::nullopt;
    if (op == OpSDiv) return static_cast<uint64_t>(a / b);
    const int64_t remainder = a % b;
    const bool takesDivisorsSign = op == OpSMod && remainder != 0 && (remainder < 0) != (b < 0);
    return static_cast<uint64_t>(takesDivisorsSign ? remainder + b : remainder);
}

Bits evaluateBitField(Op op, std::span<const Scalar> x) {
    const uint64_t offset = x[x.size() - 2].bits;
    const uint64_t count = x.back().bits;
    if (offset > x[0].width || count > x[0].width - offset) return std::nullopt;
    if (count == 0) return op == OpBitFieldInsert ? x[0].bits : 0;
    const uint64_t mask = widthMask(static_cast<uint32_t>(count));
    if (op == OpBitFieldInsert) return (x[0].bits & ~(mask << offset)) | (x[1].bits & mask) << offset;
    const uint64_t field = x[0].bits >> offset & mask;
    return op == OpBitFieldUExtract ? field : static_cast<uint64_t>(signExtend(field, static_cast<uint32_t>(count)));
}

Bits evaluateInteger(Op op, std::span<const Scalar> x, Scalar result) {
    const Scalar second = x[x.size() > 1 ? 1 : 0];
    const uint64_t a = x[0].bits;
    const uint64_t b = second.bits;
    const int64_t sa = signExtend(a, x[0].width);
    const int64_t sb = signExtend(b, second.width);
    const bool shifts = b < x[0].width;
    constexpr int64_t exactInDouble = int64_t{1} << 53;
    switch (op) {
    case OpIAdd: return a + b;
    case OpISub: return a - b;
    case OpIMul: return a * b;
    case OpSNegate: return 0 - a;
    case OpUDiv:
    case OpSDiv:
    case OpUMod:
    case OpSRem:
    case OpSMod: return evaluateDivision(op, x[0], second);
    case OpShiftLeftLogical: return shifts ? Bits(a << b) : std::nullopt;
    case OpShiftRightLogical: return shifts ? Bits(a >> b) : std::nullopt;
    case OpShiftRightArithmetic: return shifts ? Bits(sa >> b) : std::nullopt;
    case OpBitwiseAnd:
    case OpLogicalAnd: return a & b;
    case OpBitwiseOr:
    case OpLogicalOr: return a | b;
    case OpBitwiseXor:
    case OpLogicalNotEqual: return a ^ b;
    case OpNot:
    case OpLogicalNot: return ~a;
    case OpBitCount: return std::popcount(a);
    case OpBitFieldInsert:
    case OpBitFieldSExtract:
    case OpBitFieldUExtract: return evaluateBitField(op, x);
    case OpIEqual:
    case OpLogicalEqual: return a == b;
    case OpINotEqual: return a != b;
    case OpULessThan: return a < b;
    case OpULessThanEqual: return a <= b;
    case OpUGreaterThan: return a > b;
    case OpUGreaterThanEqual: return a >= b;
    case OpSLessThan: return sa < sb;
    case OpSLessThanEqual: return sa <= sb;
    case OpSGreaterThan: return sa > sb;
    case OpSGreaterThanEqual: return sa >= sb;
    case OpUConvert: return a;
    case OpSConvert: return sa;
    case OpConvertUToF: return a < exactInDouble ? floatBits(static_cast<double>(a), result.width) : std::nullopt;
    case OpConvertSToF:
        return -exactInDouble < sa && sa < exactInDouble ? floatBits(static_cast<double>(sa), result.width)
                                                         : std::nullopt;
    default: return std::nullopt;
    }
}

Bits evaluateIntegerGlsl(GLSLstd450 op, std::span<const Scalar> x) {
    const auto u = [&](size_t i) { return x[i].bits; };
    const auto s = [&](size_t i) { return signExtend(x[i].bits, x[i].width); };
    switch (op) {
    case GLSLstd450SAbs: return s(0) < 0 ? 0 - u(0) : u(0);
    case GLSLstd450SSign: return (s(0) > 0 ? 1 : 0) - (s(0) < 0 ? 1 : 0);
    case GLSLstd450UMin: return std::min(u(0), u(1));
    case GLSLstd450UMax: return std::max(u(0), u(1));
    case GLSLstd450SMin: return std::min(s(0), s(1));
    case GLSLstd450SMax: return std::max(s(0), s(1));
    case GLSLstd450UClamp: return u(1) <= u(2) ? Bits(std::min(std::max(u(0), u(1)), u(2))) : std::nullopt;
    case GLSLstd450SClamp: return s(1) <= s(2) ? Bits(std::min(std::max(s(0), s(1)), s(2))) : std::nullopt;
    case GLSLstd450FindILsb: return u(0) == 0 ? -1 : std::countr_zero(u(0));
    case GLSLstd450FindUMsb: return 63 - std::countl_zero(u(0));
    case GLSLstd450FindSMsb: return 63 - std::countl_zero(static_cast<uint64_t>(s(0) < 0 ? ~s(0) : s(0)));
    default: return std::nullopt;
    }
}

// Doubles have over twice the digits of floats, so rounding their result again is the same as rounding once.
Bits evaluateFloat(Op op, double a, double b, Scalar result) {
    const double whole = std::trunc(a);
    const double range = std::ldexp(1.0, static_cast<int>(result.width));
    switch (op) {
    case OpFAdd: return floatBits(a + b, result.width);
    case OpFSub: return floatBits(a - b, result.width);
    case OpFMul:
    case OpVectorTimesScalar: return floatBits(a * b, result.width);
    case OpFDiv: return b != 0 ? floatBits(a / b, result.width) : std::nullopt;
    case OpFNegate: return floatBits(-a, result.width);
    case OpFConvert: {
        // Devices round this in different directions.
        const Bits bits = floatBits(a, result.width);
        return bits && floatValue({*bits, result.width, true}) == a ? bits : std::nullopt;
    }
    case OpConvertFToU: return whole >= 0 && whole < range ? Bits(static_cast<uint64_t>(whole)) : std::nullopt;
    case OpConvertFToS:
        return whole >= -range / 2 && whole < range / 2 ? Bits(static_cast<int64_t>(whole)) : std::nullopt;
    case OpIsNan:
    case OpIsInf: return 0;
    case OpFOrdEqual:
    case OpFUnordEqual: return a == b;
    case OpFOrdNotEqual:
    case OpFUnordNotEqual: return a != b;
    case OpFOrdLessThan:
    case OpFUnordLessThan: return a < b;
    case OpFOrdLessThanEqual:
    case OpFUnordLessThanEqual: return a <= b;
    case OpFOrdGreaterThan:
    case OpFUnordGreaterThan: return a > b;
    case OpFOrdGreaterThanEqual:
    case OpFUnordGreaterThanEqual: return a >= b;
    default: return std::nullopt;
    }
}

std::optional<double> evaluateFloatGlsl(GLSLstd450 op, double a, double b, double c) {
    const auto isBelow = [](double x, double y) { return x < y || (x == y && std::signbit(x) && !std::signbit(y)); };
    switch (op) {
    case GLSLstd450FAbs: return std::abs(a);
    case GLSLstd450Floor: return std::floor(a);
    case GLSLstd450Ceil: return std::ceil(a);
    case GLSLstd450Trunc: return std::trunc(a);
    case GLSLstd450Sqrt: return std::sqrt(a);
    case GLSLstd450Step: return b < a ? 0.0 : 1.0;
    case GLSLstd450FMin:
    case GLSLstd450NMin: return std::min(a, b, isBelow);
    case GLSLstd450FMax:
    case GLSLstd450NMax: return std::max(a, b, isBelow);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return b <= c ? std::optional(std::min(std::max(a, b, isBelow), c, isBelow)) : std::nullopt;
    default: return std::nullopt;
    }
}

} // namespace

std::optional<double> floatValue(Scalar value) {
    const int digits = mantissaBits(value.width);
    const int bias = exponentBias(value.width);
    const uint64_t magnitude = value.bits & widthMask(value.width - 1);
    const double sign = magnitude == value.bits ? 1.0 : -1.0;
    if (magnitude == 0) return sign * 0.0;
    const auto exponent = static_cast<int>(magnitude >> digits);
    if (exponent == 0 || exponent > 2 * bias) return std::nullopt;
    const uint64_t mantissa = (magnitude & widthMask(static_cast<uint32_t>(digits))) | uint64_t{1} << digits;
    return sign * std::ldexp(static_cast<double>(mantissa), exponent - bias - digits);
}

std::optional<uint64_t> floatBits(double value, uint32_t width) {
    const uint64_t sign = std::signbit(value) ? uint64_t{1} << (width - 1) : 0;
    if (value == 0) return sign;
    if (!std::isnormal(value)) return std::nullopt;
    const int digits = mantissaBits(width);
    const int bias = exponentBias(width);
    const int exponent = std::ilogb(value);
    if (exponent + bias < 1 || exponent > bias) return std::nullopt;
    const auto mantissa = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), digits - exponent)));
    // The mantissa's leading one, and a carry from rounding, add themselves to the exponent.
    const uint64_t magnitude = (static_cast<uint64_t>(exponent + bias - 1) << digits) + mantissa;
    return magnitude >> digits <= 2 * static_cast<uint64_t>(bias) ? std::optional(sign | magnitude) : std::nullopt;
}

std::optional<uint64_t> evaluateScalar(Op op, GLSLstd450 glsl, std::span<const Scalar> operands, Scalar result) {
    Bits bits;
    if (op == OpSelect) {
        bits = operands[operands[0].bits != 0 ? 1 : 2].bits;
    } else if (!operands[0].isFloat) {
        bits = op == OpExtInst ? evaluateIntegerGlsl(glsl, operands) : evaluateInteger(op, operands, result);
    } else {
        std::array<double, 3> values{};
        for (size_t i = 0; i < operands.size() && i < values.size(); ++i) {
            const auto value = operands[i].isFloat ? floatValue(operands[i]) : std::nullopt;
            if (!value) return std::nullopt;
            values[i] = *value;
        }
        if (op != OpExtInst)
            bits = evaluateFloat(op, values[0], values[1], result);
        else if (const auto value = evaluateFloatGlsl(glsl, values[0], values[1], values[2]))
            bits = floatBits(*value, result.width);
    }
    return bits ? Bits(*bits & widthMask(result.width)) : std::nullopt;
}

} // namespace muster
