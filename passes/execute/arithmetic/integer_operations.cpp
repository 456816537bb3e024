// Operations whose operands are read as integers, booleans or plain bits.
#include "ir/types.hpp"
#include "passes/execute/arithmetic/floats.hpp"
#include "passes/execute/arithmetic/operation.hpp"

#include <algorithm>
#include <bit>

namespace muster::execute {
namespace {

/// The upper 64 bits of a product, from the products of the halves. Standard C++ has no wider integer.
uint64_t upperHalfOfProduct(uint64_t a, uint64_t b) {
    constexpr uint64_t low = UINT32_MAX;
    const uint64_t first = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
    const uint64_t second = (a & low) * (b >> 32) + (first & low);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

struct Integers {
    uint64_t a, b, c, d;
    uint32_t width, resultWidth;
    bool isDefined = true;

    int64_t signedA() const { return signExtend(a, width); }
    int64_t signedB() const { return signExtend(b, width); }
    int64_t signedC() const { return signExtend(c, width); }
    uint64_t signBit() const { return uint64_t{1} << (width - 1); }
    /// Notes whether the result is defined, and gives that back.
    bool require(bool condition) { return isDefined = condition; }

    bool dividesSigned() { return require(b != 0 && !(a == signBit() && signedB() == -1)); }
    uint64_t shift() { return require(b < width) ? b : b & (width - 1); }
    bool hasField(uint64_t offset, uint64_t count) {
        return require(offset <= width && count <= width - offset) && count != 0;
    }
    uint64_t highProduct() const { return width > 32 ? upperHalfOfProduct(a, b) : a * b >> width; }
    uint64_t signedHighProduct() const {
        return (highProduct() - (signedA() < 0 ? b : 0) - (signedB() < 0 ? a : 0)) & widthMask(width);
    }
    bool signedSumFits() const { return ((a ^ (a + b)) & (b ^ (a + b)) & signBit()) == 0; }
    bool signedDifferenceFits() const { return ((a ^ b) & (a ^ (a - b)) & signBit()) == 0; }
    bool signedProductFits() const { return signedHighProduct() == ((a * b & signBit()) != 0 ? widthMask(width) : 0); }
    uint64_t withoutWrap(uint64_t result, bool fits) {
        require(fits);
        return result;
    }
    /// The first `c` bits of the ballot in `a` and `b`.
    uint64_t lowBallot() const { return a & widthMask(static_cast<uint32_t>(c)); }
    uint64_t highBallot() const { return c > 64 ? b & widthMask(static_cast<uint32_t>(c - 64)) : 0; }
};

template <class Function>
bool overIntegers(Format format, const OperandArrays& operands, uint64_t* results, size_t count) {
    const auto [a, b, c, d] = operands;
    const uint64_t mask = widthMask(format.resultWidth);
    bool isDefined = true;
    for (size_t i = 0; i < count; ++i) {
        Integers x{a[i], b[i], c[i], d[i], format.width, format.resultWidth};
        results[i] = static_cast<uint64_t>(Function{}(x)) & mask;
        isDefined &= x.isDefined;
    }
    return isDefined;
}

template <class Function>
Operation onIntegers(Function /*unused*/, FaultKind whenUndefined = FaultKind::UndefinedResult) {
    return {overIntegers<Function>, true, whenUndefined};
}

uint64_t reverseBits(uint64_t bits, uint32_t width) {
    uint64_t reversed = 0;
    for (uint32_t i = 0; i < width; ++i) reversed |= (bits >> i & 1) << (width - 1 - i);
    return reversed;
}

/// Rounds once: a 64-bit integer doesn't fit a double.
template <class Integer>
uint64_t integerToFloat(Integer value, uint32_t width) {
    return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                       : encodeFloat(static_cast<double>(value), width);
}

int64_t signedModulo(int64_t a, int64_t b) {
    const int64_t remainder = a % b;
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

int highestBit(uint64_t bits) { return 63 - std::countl_zero(bits); }

Operation integerOperation(Op op) {
    using X = Integers&;
    using enum FaultKind;
    switch (op) {
    case OpIAdd: return onIntegers([](X x) { return x.a + x.b; });
    case OpISub: return onIntegers([](X x) { return x.a - x.b; });
    case OpIMul: return onIntegers([](X x) { return x.a * x.b; });
    case OpSNegate: return onIntegers([](X x) { return 0 - x.a; });
    case OpUDiv: return onIntegers([](X x) { return x.require(x.b != 0) ? x.a / x.b : x.a; }, ZeroDivisor);
    case OpUMod: return onIntegers([](X x) { return x.require(x.b != 0) ? x.a % x.b : 0; }, ZeroDivisor);
    case OpSDiv:
        return onIntegers([](X x) { return x.signedA() / (x.dividesSigned() ? x.signedB() : 1); }, ZeroDivisor);
    case OpSRem: return onIntegers([](X x) { return x.dividesSigned() ? x.signedA() % x.signedB() : 0; }, ZeroDivisor);
    case OpSMod:
        return onIntegers([](X x) { return x.dividesSigned() ? signedModulo(x.signedA(), x.signedB()) : 0; },
                          ZeroDivisor);
    case OpShiftLeftLogical: return onIntegers([](X x) { return x.a << x.shift(); }, ShiftOutOfRange);
    case OpShiftRightLogical: return onIntegers([](X x) { return x.a >> x.shift(); }, ShiftOutOfRange);
    case OpShiftRightArithmetic: return onIntegers([](X x) { return x.signedA() >> x.shift(); }, ShiftOutOfRange);
    case OpBitwiseAnd:
    case OpLogicalAnd: return onIntegers([](X x) { return x.a & x.b; });
    case OpBitwiseOr:
    case OpLogicalOr: return onIntegers([](X x) { return x.a | x.b; });
    case OpBitwiseXor:
    case OpLogicalNotEqual: return onIntegers([](X x) { return x.a ^ x.b; });
    case OpNot:
    case OpLogicalNot: return onIntegers([](X x) { return ~x.a; });
    case OpSelect: return onIntegers([](X x) { return x.a != 0 ? x.b : x.c; });
    case OpBitCount: return onIntegers([](X x) { return std::popcount(x.a); });
    case OpBitReverse: return onIntegers([](X x) { return reverseBits(x.a, x.width); });
    case OpBitFieldInsert:
        return onIntegers([](X x) {
            const uint64_t field = x.hasField(x.c, x.d) ? widthMask(static_cast<uint32_t>(x.d)) << x.c : 0;
            return field == 0 ? x.a : (x.a & ~field) | (x.b << x.c & field);
        });
    case OpBitFieldUExtract:
        return onIntegers(
            [](X x) { return x.hasField(x.b, x.c) ? x.a >> x.b & widthMask(static_cast<uint32_t>(x.c)) : 0; });
    case OpBitFieldSExtract:
        return onIntegers(
            [](X x) { return x.hasField(x.b, x.c) ? signExtend(x.a >> x.b, static_cast<uint32_t>(x.c)) : 0; });
    case OpIEqual:
    case OpLogicalEqual:
    case OpPtrEqual: return onIntegers([](X x) { return x.a == x.b; });
    case OpINotEqual:
    case OpPtrNotEqual: return onIntegers([](X x) { return x.a != x.b; });
    case OpULessThan: return onIntegers([](X x) { return x.a < x.b; });
    case OpULessThanEqual: return onIntegers([](X x) { return x.a <= x.b; });
    case OpUGreaterThan: return onIntegers([](X x) { return x.a > x.b; });
    case OpUGreaterThanEqual: return onIntegers([](X x) { return x.a >= x.b; });
    case OpSLessThan: return onIntegers([](X x) { return x.signedA() < x.signedB(); });
    case OpSLessThanEqual: return onIntegers([](X x) { return x.signedA() <= x.signedB(); });
    case OpSGreaterThan: return onIntegers([](X x) { return x.signedA() > x.signedB(); });
    case OpSGreaterThanEqual: return onIntegers([](X x) { return x.signedA() >= x.signedB(); });
    case OpUConvert:
    case OpConvertPtrToU:
    case OpConvertUToPtr: return onIntegers([](X x) { return x.a; });
    case OpSConvert: return onIntegers([](X x) { return x.signedA(); });
    case OpConvertUToF: return onIntegers([](X x) { return integerToFloat(x.a, x.resultWidth); });
    case OpConvertSToF: return onIntegers([](X x) { return integerToFloat(x.signedA(), x.resultWidth); });
    case OpFNegate: return onIntegers([](X x) { return x.a ^ x.signBit(); });
    default: return {};
    }
}

Operation integerOperation(GLSLstd450 op) {
    using X = Integers&;
    switch (op) {
    case GLSLstd450FAbs: return onIntegers([](X x) { return x.a & ~x.signBit(); });
    case GLSLstd450SAbs: return onIntegers([](X x) { return x.signedA() < 0 ? 0 - x.a : x.a; });
    case GLSLstd450SSign: return onIntegers([](X x) { return std::clamp<int64_t>(x.signedA(), -1, 1); });
    case GLSLstd450UMin: return onIntegers([](X x) { return std::min(x.a, x.b); });
    case GLSLstd450UMax: return onIntegers([](X x) { return std::max(x.a, x.b); });
    case GLSLstd450SMin: return onIntegers([](X x) { return std::min(x.signedA(), x.signedB()); });
    case GLSLstd450SMax: return onIntegers([](X x) { return std::max(x.signedA(), x.signedB()); });
    case GLSLstd450UClamp:
        return onIntegers([](X x) { return x.require(x.b <= x.c) ? std::clamp(x.a, x.b, x.c) : x.c; });
    case GLSLstd450SClamp:
        return onIntegers([](X x) {
            x.require(x.signedB() <= x.signedC());
            return std::min(std::max(x.signedA(), x.signedB()), x.signedC());
        });
    case GLSLstd450FindILsb: return onIntegers([](X x) { return x.a == 0 ? -1 : std::countr_zero(x.a); });
    case GLSLstd450FindUMsb: return onIntegers([](X x) { return highestBit(x.a); });
    case GLSLstd450FindSMsb:
        return onIntegers([](X x) { return highestBit(x.signedA() < 0 ? ~x.a & widthMask(x.width) : x.a); });
    default: return {};
    }
}

Operation integerOperation(Helper helper) {
    using X = Integers&;
    using enum Helper;
    constexpr FaultKind wraps = FaultKind::Overflow;
    switch (helper) {
    case UnsignedHighProduct: return onIntegers([](X x) { return x.highProduct(); });
    case SignedHighProduct: return onIntegers([](X x) { return x.signedHighProduct(); });
    case UnsignedSaturatingAdd:
        return onIntegers([](X x) { return x.b > widthMask(x.width) - x.a ? UINT64_MAX : x.a + x.b; });
    case SignedSaturatingAdd:
        return onIntegers([](X x) { return x.signedSumFits() ? x.a + x.b : x.signBit() - (x.signedA() < 0 ? 0 : 1); });
    case SignedAdd: return onIntegers([](X x) { return x.withoutWrap(x.a + x.b, x.signedSumFits()); }, wraps);
    case SignedSubtract:
        return onIntegers([](X x) { return x.withoutWrap(x.a - x.b, x.signedDifferenceFits()); }, wraps);
    case SignedMultiply: return onIntegers([](X x) { return x.withoutWrap(x.a * x.b, x.signedProductFits()); }, wraps);
    case UnsignedAdd:
        return onIntegers([](X x) { return x.withoutWrap(x.a + x.b, x.b <= widthMask(x.width) - x.a); }, wraps);
    case UnsignedSubtract: return onIntegers([](X x) { return x.withoutWrap(x.a - x.b, x.b <= x.a); }, wraps);
    case UnsignedMultiply: return onIntegers([](X x) { return x.withoutWrap(x.a * x.b, x.highProduct() == 0); }, wraps);
    case ShiftAndOr: return onIntegers([](X x) { return x.a | x.b << (x.c & 63); });
    case BallotBit:
        return onIntegers([](X x) { return x.require(x.c < x.d) ? (x.c < 64 ? x.a : x.b) >> (x.c & 63) : 0; });
    case BallotCount:
        return onIntegers([](X x) { return std::popcount(x.lowBallot()) + std::popcount(x.highBallot()); });
    case BallotLowest:
        return onIntegers([](X x) {
            if (x.lowBallot() != 0) return std::countr_zero(x.lowBallot());
            return x.require(x.highBallot() != 0) ? 64 + std::countr_zero(x.highBallot()) : -1;
        });
    case BallotHighest:
        return onIntegers([](X x) {
            x.require((x.lowBallot() | x.highBallot()) != 0);
            return x.highBallot() != 0 ? 64 + highestBit(x.highBallot()) : highestBit(x.lowBallot());
        });
    case Widen:
        return onIntegers([](X x) {
            return encodeFloat(decodeSmallFloat(x.a, smallFloatOf(static_cast<spv::FPEncoding>(x.b))), 64);
        });
    case Narrow:
        return onIntegers([](X x) {
            return encodeSmallFloat(decodeFloat(x.a, 64), smallFloatOf(static_cast<spv::FPEncoding>(x.b)), x.c != 0);
        });
    case UnpackUnorm:
        return onIntegers(
            [](X x) { return encodeFloat(static_cast<double>(x.a) / static_cast<double>(widthMask(x.width)), 32); });
    case UnpackSnorm:
        return onIntegers([](X x) {
            return encodeFloat(std::max(static_cast<double>(x.signedA()) / static_cast<double>(x.signBit() - 1), -1.0),
                               32);
        });
    default: return {};
    }
}

} // namespace

Operation findIntegerOperation(Opcode opcode) {
    return std::visit([](auto op) { return integerOperation(op); }, opcode);
}

} // namespace muster::execute
