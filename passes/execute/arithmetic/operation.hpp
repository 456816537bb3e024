// What each instruction computes on scalars. It is written once, as a loop over arrays that the compiler can
// vectorize: the executor runs it over the lanes, and constant folding over one element.
#pragma once

#include "ir/facts.hpp"
#include "passes/execute/fault.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

namespace muster::execute {

/// Parts of instructions that SPIR-V has no opcode for.
enum class Helper : uint8_t {
    UnsignedHighProduct,
    SignedHighProduct,
    UnsignedSaturatingAdd,
    SignedSaturatingAdd,
    /// Like OpIAdd and the others, but undefined where they wrap.
    SignedAdd,
    SignedSubtract,
    SignedMultiply,
    UnsignedAdd,
    UnsignedSubtract,
    UnsignedMultiply,
    ShiftAndOr, ///< a | b << c
    /// A ballot is two operands of 64 bits. The third is a bit's index, or how many bits count.
    BallotBit,
    BallotCount,
    BallotLowest,
    BallotHighest,
    Significand, ///< As of frexp.
    Exponent,
    SignedFraction, ///< As of modf.
    PackUnorm,      ///< To `resultWidth` bits.
    PackSnorm,
    UnpackUnorm, ///< From `width` bits.
    UnpackSnorm,
    /// From bfloat16 or an 8-bit float to a double, and back. The second operand is the FPEncoding.
    Widen,
    Narrow, ///< The third says whether it saturates.
};

using Opcode = std::variant<Op, GLSLstd450, Helper>;

enum class Rounding : uint8_t { Nearest, TowardZero, Up, Down };

/// In bits; a boolean has 1.
struct Format {
    uint8_t width = 32; ///< Of the first operand.
    uint8_t resultWidth = 32;
    uint8_t secondWidth = 32; ///< Only Ldexp looks at it.
    Rounding rounding = Rounding::Nearest;
    bool flushesOperands = false; ///< Of denormals.
    bool flushesResult = false;
};

/// Zero-extended bits. An operand that the operation lacks repeats the first.
using OperandArrays = std::array<const uint64_t*, 4>;
/// Returns false if any result is undefined. It then still writes a value, and never traps.
using Kernel = bool (*)(Format format, const OperandArrays& operands, uint64_t* results, size_t count);

struct Operation {
    Kernel kernel = nullptr; ///< Null if there is no such operation on scalars.
    /// Whether all devices agree on the result, but for rounding, NaNs, infinities and denormals.
    bool isExact = true;
    FaultKind whenUndefined = FaultKind::UndefinedResult;
};

Operation findOperation(Opcode opcode, Format format);
Operation findIntegerOperation(Opcode opcode);
Operation findFloatOperation(Opcode opcode, Format format);

bool applyRounded(Kernel kernel, Format format, const OperandArrays& operands, uint64_t* results, size_t count);

inline bool apply(Kernel kernel, Format format, const OperandArrays& operands, uint64_t* results, size_t count) {
    return format.rounding == Rounding::Nearest ? kernel(format, operands, results, count)
                                                : applyRounded(kernel, format, operands, results, count);
}

inline bool applyOnce(Kernel kernel, Format format, const std::array<uint64_t, 4>& x, uint64_t& result) {
    return apply(kernel, format, {&x[0], &x[1], &x[2], &x[3]}, &result, 1);
}

} // namespace muster::execute
