// Floats as their bits. Every width is computed in doubles, which have over twice the digits of the narrower ones: so
// rounding the result of +, -, ×, ÷ or a root a second time is the same as rounding it once.
#pragma once

#include <bit>
#include <cstdint>

namespace muster::execute {

constexpr uint32_t halfDigits = 10;

/// A float with five bits of exponent, `digits` bits of mantissa and a sign above them: a half, or a packed channel.
double decodeSmallFloat(uint64_t bits, uint32_t digits);
/// Rounds as the floating-point environment says.
uint64_t encodeSmallFloat(double value, uint32_t digits);

inline double decodeFloat(uint64_t bits, uint32_t width) {
    if (width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
    return width == 64 ? std::bit_cast<double>(bits) : decodeSmallFloat(bits, halfDigits);
}

inline uint64_t encodeFloat(double value, uint32_t width) {
    if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
    return width == 64 ? std::bit_cast<uint64_t>(value) : encodeSmallFloat(value, halfDigits);
}

constexpr uint64_t exponentMask(uint32_t width) {
    return width == 16 ? 0x7C00 : width == 32 ? 0x7F80'0000 : 0x7FF0'0000'0000'0000;
}

/// A denormal becomes the zero of its sign.
constexpr uint64_t flushDenormal(uint64_t bits, uint32_t width) {
    return (bits & exponentMask(width)) != 0 ? bits : bits & uint64_t{1} << (width - 1);
}

/// To the nearest whole number, and to the even one of two, whatever the floating-point environment says.
double roundToEven(double value);

} // namespace muster::execute
