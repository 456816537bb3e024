#pragma once

#include "ir/facts.hpp"

#include <optional>

namespace muster {

/// A boolean, integer or IEEE float, as its zero-extended bits.
struct Scalar {
    uint64_t bits = 0;
    uint32_t width = 0;
    bool isFloat = false;
};

/// One component of an element-wise operation; `glsl` says which one if `op` is OpExtInst. Gives nothing where the
/// result is undefined, or may differ between devices by more than rounding: for NaNs, infinities and denormals.
std::optional<uint64_t> evaluateScalar(Op op, GLSLstd450 glsl, std::span<const Scalar> operands, Scalar result);

/// The true result of a function that devices only approximate, such as `log`, for floats of up to 32 bits. It is
/// computed in doubles, so that the host's library makes no difference.
std::optional<uint64_t> evaluateFunction(GLSLstd450 glsl, std::span<const Scalar> operands, Scalar result);

/// A float's value, if it is zero or normal.
std::optional<double> floatValue(Scalar value);
/// Rounded to nearest; nothing unless that is zero for zero, or normal.
std::optional<uint64_t> floatBits(double value, uint32_t width);

} // namespace muster
