// Operations whose operands are floats.
#include "ir/types.hpp"
#include "passes/execute/arithmetic/floats.hpp"
#include "passes/execute/arithmetic/operation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <type_traits>

namespace muster::execute {
namespace {

struct Floats {
    double a, b, c;
    uint64_t secondBits;
    Format format;
    bool isDefined = true;

    /// The result, which is undefined if `isWrong`.
    double unless(bool isWrong, double value) {
        isDefined = !isWrong;
        return value;
    }
};

/// A function gives a double, or the bits of a boolean or an integer. `IsPlain` says that all floats have 32 bits and
/// keep their denormals, which makes the loop free of branches.
template <class Function, bool IsPlain>
bool overFloats(Format format, const OperandArrays& operands, uint64_t* results, size_t count) {
    const uint64_t *a = operands[0], *b = operands[1], *c = operands[2];
    const uint32_t width = IsPlain ? 32 : format.width;
    const uint32_t resultWidth = IsPlain ? 32 : format.resultWidth;
    const uint64_t mask = widthMask(format.resultWidth);
    const auto decode = [&](uint64_t bits) {
        return decodeFloat(!IsPlain && format.flushesOperands ? flushDenormal(bits, width) : bits, width);
    };
    bool isDefined = true;
    for (size_t i = 0; i < count; ++i) {
        Floats x{decode(a[i]), decode(b[i]), decode(c[i]), b[i], format};
        const auto value = Function{}(x);
        if constexpr (std::is_floating_point_v<decltype(value)>) {
            const uint64_t bits = encodeFloat(value, resultWidth);
            results[i] = !IsPlain && format.flushesResult ? flushDenormal(bits, resultWidth) : bits;
        } else {
            results[i] = static_cast<uint64_t>(value) & mask;
        }
        isDefined &= x.isDefined;
    }
    return isDefined;
}

/// For the common operations, which get a second loop for 32 bits.
template <class Function>
Operation common(Format format, Function /*unused*/) {
    const bool isPlain = format.width == 32 && !format.flushesOperands;
    return {isPlain ? overFloats<Function, true> : overFloats<Function, false>};
}
template <class Function>
Operation exact(Function /*unused*/) {
    return {overFloats<Function, false>};
}
/// Vulkan lets devices differ on these by more than rounding.
template <class Function>
Operation approximate(Function /*unused*/, FaultKind whenUndefined = FaultKind::UndefinedResult) {
    return {overFloats<Function, false>, false, whenUndefined};
}

/// -0 is below 0, and a number is taken before a NaN.
double lesserFloat(double a, double b) { return b < a || std::isnan(a) || (a == b && std::signbit(b)) ? b : a; }
double greaterFloat(double a, double b) { return b > a || std::isnan(a) || (a == b && !std::signbit(b)) ? b : a; }
double clampFloat(double value, double least, double most) { return lesserFloat(greaterFloat(value, least), most); }

/// Saturates where the result is undefined, as most devices do.
uint64_t floatToInteger(Floats& x, bool isSigned) {
    const uint32_t digits = x.format.resultWidth - (isSigned ? 1 : 0);
    const double end = 2 * static_cast<double>(uint64_t{1} << (digits - 1));
    const double whole = std::trunc(x.a);
    x.isDefined = whole >= (isSigned ? -end : 0) && whole < end;
    if (x.isDefined)
        return isSigned ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole);
    return whole > 0 ? widthMask(digits) : whole < 0 && isSigned ? ~widthMask(digits) : 0;
}

double floatModulo(double a, double b) {
    const double remainder = std::fmod(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

Operation floatOperation(Op op, Format f) {
    using X = Floats&;
    switch (op) {
    case OpFAdd: return common(f, [](X x) { return x.a + x.b; });
    case OpFSub: return common(f, [](X x) { return x.a - x.b; });
    case OpFMul:
    case OpVectorTimesScalar: return common(f, [](X x) { return x.a * x.b; });
    case OpFDiv: return common(f, [](X x) { return x.a / x.b; });
    case OpFRem: return approximate([](X x) { return x.unless(x.b == 0, std::fmod(x.a, x.b)); });
    case OpFMod: return approximate([](X x) { return x.unless(x.b == 0, floatModulo(x.a, x.b)); });
    case OpFmaKHR: return approximate([](X x) { return std::fma(x.a, x.b, x.c); });
    case OpFConvert: return exact([](X x) { return x.a; });
    case OpQuantizeToF16:
        return approximate([](X x) { return decodeFloat(flushDenormal(encodeFloat(x.a, 16), 16), 16); });
    case OpConvertFToU: return exact([](X x) { return floatToInteger(x, false); });
    case OpConvertFToS: return exact([](X x) { return floatToInteger(x, true); });
    case OpIsNan: return exact([](X x) { return std::isnan(x.a); });
    case OpIsInf: return exact([](X x) { return std::isinf(x.a); });
    case OpFOrdEqual: return common(f, [](X x) { return x.a == x.b; });
    case OpFUnordEqual: return exact([](X x) { return !std::islessgreater(x.a, x.b); });
    case OpFOrdNotEqual: return exact([](X x) { return std::islessgreater(x.a, x.b); });
    case OpFUnordNotEqual: return common(f, [](X x) { return x.a != x.b; });
    case OpFOrdLessThan: return common(f, [](X x) { return x.a < x.b; });
    case OpFOrdLessThanEqual: return common(f, [](X x) { return x.a <= x.b; });
    case OpFOrdGreaterThan: return common(f, [](X x) { return x.a > x.b; });
    case OpFOrdGreaterThanEqual: return common(f, [](X x) { return x.a >= x.b; });
    case OpFUnordLessThan: return exact([](X x) { return !(x.a >= x.b); });
    case OpFUnordLessThanEqual: return exact([](X x) { return !(x.a > x.b); });
    case OpFUnordGreaterThan: return exact([](X x) { return !(x.a <= x.b); });
    case OpFUnordGreaterThanEqual: return exact([](X x) { return !(x.a < x.b); });
    default: return {};
    }
}

Operation floatOperation(GLSLstd450 op, Format f) {
    using X = Floats&;
    switch (op) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return approximate([](X x) { return roundToEven(x.a); });
    case GLSLstd450Trunc: return exact([](X x) { return std::trunc(x.a); });
    case GLSLstd450Floor: return exact([](X x) { return std::floor(x.a); });
    case GLSLstd450Ceil: return exact([](X x) { return std::ceil(x.a); });
    case GLSLstd450Fract: return approximate([](X x) { return x.a - std::floor(x.a); });
    case GLSLstd450FSign: return approximate([](X x) { return x.a > 0 ? 1.0 : x.a < 0 ? -1.0 : 0.0; });
    case GLSLstd450Radians: return approximate([](X x) { return x.a * (std::numbers::pi / 180); });
    case GLSLstd450Degrees: return approximate([](X x) { return x.a * (180 / std::numbers::pi); });
    case GLSLstd450Sin: return approximate([](X x) { return std::sin(x.a); });
    case GLSLstd450Cos: return approximate([](X x) { return std::cos(x.a); });
    case GLSLstd450Tan: return approximate([](X x) { return std::tan(x.a); });
    case GLSLstd450Asin: return approximate([](X x) { return x.unless(std::abs(x.a) > 1, std::asin(x.a)); });
    case GLSLstd450Acos: return approximate([](X x) { return x.unless(std::abs(x.a) > 1, std::acos(x.a)); });
    case GLSLstd450Atan: return approximate([](X x) { return std::atan(x.a); });
    case GLSLstd450Sinh: return approximate([](X x) { return std::sinh(x.a); });
    case GLSLstd450Cosh: return approximate([](X x) { return std::cosh(x.a); });
    case GLSLstd450Tanh: return approximate([](X x) { return std::tanh(x.a); });
    case GLSLstd450Asinh: return approximate([](X x) { return std::asinh(x.a); });
    case GLSLstd450Acosh: return approximate([](X x) { return x.unless(x.a < 1, std::acosh(x.a)); });
    case GLSLstd450Atanh: return approximate([](X x) { return x.unless(std::abs(x.a) >= 1, std::atanh(x.a)); });
    case GLSLstd450Atan2: return approximate([](X x) { return x.unless(x.a == 0 && x.b == 0, std::atan2(x.a, x.b)); });
    case GLSLstd450Pow:
        return approximate([](X x) { return x.unless(x.a < 0 || (x.a == 0 && x.b <= 0), std::pow(x.a, x.b)); },
                           FaultKind::PowDomain);
    case GLSLstd450Exp: return approximate([](X x) { return std::exp(x.a); });
    case GLSLstd450Exp2: return approximate([](X x) { return std::exp2(x.a); });
    case GLSLstd450Log: return approximate([](X x) { return x.unless(x.a <= 0, std::log(x.a)); });
    case GLSLstd450Log2: return approximate([](X x) { return x.unless(x.a <= 0, std::log2(x.a)); });
    case GLSLstd450Sqrt: return exact([](X x) { return x.unless(x.a < 0, std::sqrt(x.a)); });
    case GLSLstd450InverseSqrt: return approximate([](X x) { return x.unless(x.a <= 0, 1 / std::sqrt(x.a)); });
    case GLSLstd450FMin:
    case GLSLstd450NMin: return common(f, [](X x) { return lesserFloat(x.a, x.b); });
    case GLSLstd450FMax:
    case GLSLstd450NMax: return common(f, [](X x) { return greaterFloat(x.a, x.b); });
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return exact([](X x) { return x.unless(x.b > x.c, clampFloat(x.a, x.b, x.c)); });
    case GLSLstd450FMix: return approximate([](X x) { return x.a * (1 - x.c) + x.b * x.c; });
    case GLSLstd450Step: return exact([](X x) { return x.b < x.a ? 0.0 : 1.0; });
    case GLSLstd450SmoothStep:
        return approximate([](X x) {
            const double t = clampFloat((x.c - x.a) / (x.b - x.a), 0, 1);
            return x.unless(x.a >= x.b, t * t * (3 - 2 * t));
        });
    case GLSLstd450Fma:
        // The product of two narrower floats is exact in a double.
        return f.width == 64 ? floatOperation(OpFmaKHR, f)
                             : Operation{common(f, [](X x) { return x.a * x.b + x.c; }).kernel, false};
    case GLSLstd450Ldexp:
        return approximate([](X x) {
            constexpr int64_t beyondAnyRange = 4096;
            const int64_t exponent = signExtend(x.secondBits, x.format.secondWidth);
            return std::ldexp(x.a, static_cast<int>(std::clamp(exponent, -beyondAnyRange, beyondAnyRange)));
        });
    default: return {};
    }
}

int64_t packNormalized(double value, double least, uint32_t digits) {
    return static_cast<int64_t>(roundToEven(clampFloat(value, least, 1) * static_cast<double>(widthMask(digits))));
}

Operation floatOperation(Helper helper, Format /*unused*/) {
    using X = Floats&;
    switch (helper) {
    case Helper::Significand:
        return exact([](X x) {
            int exponent = 0;
            return x.unless(!std::isfinite(x.a), std::frexp(x.a, &exponent));
        });
    case Helper::Exponent:
        return exact([](X x) {
            x.isDefined = std::isfinite(x.a);
            return x.isDefined && x.a != 0 ? std::ilogb(x.a) + 1 : 0;
        });
    case Helper::SignedFraction:
        return exact([](X x) {
            double whole = 0;
            return std::modf(x.a, &whole);
        });
    case Helper::PackUnorm: return exact([](X x) { return packNormalized(x.a, 0, x.format.resultWidth); });
    case Helper::PackSnorm: return exact([](X x) { return packNormalized(x.a, -1, x.format.resultWidth - 1U); });
    default: return {};
    }
}

} // namespace

Operation findFloatOperation(Opcode opcode, Format format) {
    return std::visit([&](auto op) { return floatOperation(op, format); }, opcode);
}

} // namespace muster::execute
