#include "passes/execute/scalar_evaluation.hpp"

#include "ir/types.hpp"
#include "passes/execute/arithmetic/floats.hpp"
#include "passes/execute/arithmetic/operation.hpp"

#include <array>

namespace muster {
namespace {

/// Whether devices agree on a float result, given that they agree on the operands.
bool isPortableResult(Op op, std::span<const Scalar> operands, Scalar result) {
    const std::optional<double> value = floatValue(result);
    if (!value) return false;
    // Devices round a conversion in different directions.
    if (op == OpFConvert) return value == floatValue(operands[0]);
    const bool mayUnderflow = op == OpFMul || op == OpVectorTimesScalar || op == OpFDiv;
    return !mayUnderflow || *value != 0 || floatValue(operands[0]) == 0.0 || floatValue(operands[1]) == 0.0;
}

} // namespace

std::optional<double> floatValue(Scalar value) {
    const uint64_t exponent = value.bits & execute::exponentMask(value.width);
    const bool isZero = (value.bits & widthMask(value.width - 1)) == 0;
    if (!isZero && (exponent == 0 || exponent == execute::exponentMask(value.width))) return std::nullopt;
    return execute::decodeFloat(value.bits, value.width);
}

std::optional<uint64_t> floatBits(double value, uint32_t width) {
    const uint64_t bits = execute::encodeFloat(value, width);
    const std::optional<double> rounded = floatValue({bits, width, true});
    return rounded && (*rounded == 0) == (value == 0) ? std::optional(bits) : std::nullopt;
}

std::optional<uint64_t> evaluateScalar(Op op, GLSLstd450 glsl, std::span<const Scalar> operands, Scalar result) {
    const execute::Format format{static_cast<uint8_t>(operands[0].width), static_cast<uint8_t>(result.width)};
    const execute::Operation operation = op == OpExtInst ? findOperation(glsl, format) : findOperation(op, format);
    if (operation.kernel == nullptr || !operation.isExact) return std::nullopt;
    std::array<uint64_t, 4> bits{};
    for (size_t i = 0; i < operands.size() && i < bits.size(); ++i) {
        if (op != OpSelect && operands[i].isFloat && !floatValue(operands[i])) return std::nullopt;
        bits[i] = operands[i].bits;
    }
    if (!applyOnce(operation.kernel, format, bits, result.bits)) return std::nullopt;
    if (op != OpSelect && result.isFloat && !isPortableResult(op, operands, result)) return std::nullopt;
    return result.bits;
}

std::optional<uint64_t> evaluateFunction(GLSLstd450 glsl, std::span<const Scalar> operands, Scalar result) {
    // A device may fuse the one, and chooses which way the other rounds a half.
    if (glsl == GLSLstd450Fma || glsl == GLSLstd450Round || !result.isFloat || result.width > 32) return std::nullopt;
    const execute::Format format{static_cast<uint8_t>(result.width), static_cast<uint8_t>(result.width)};
    const execute::Operation operation = findOperation(glsl, format);
    std::array<uint64_t, 4> bits{};
    for (size_t i = 0; i < operands.size() && i < bits.size(); ++i) {
        if (!operands[i].isFloat || !floatValue(operands[i])) return std::nullopt;
        bits[i] = operands[i].bits;
    }
    if (operation.kernel == nullptr || !applyOnce(operation.kernel, format, bits, result.bits) || !floatValue(result))
        return std::nullopt;
    return result.bits;
}

} // namespace muster
