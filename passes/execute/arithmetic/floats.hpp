// Floats as their bits. Every width is computed in doubles, which have over twice the digits of the narrower ones: so
// rounding the result of +, -, ×, ÷ or a root a second time is the same as rounding it once.
#pragma once

#include <spirv/unified1/spirv.hpp11>

#include <bit>
#include <cstdint>

namespace muster::execute {

/// A float that C++ has no type for: a half, a packed channel, a bfloat16 or one of 8 bits. Its sign is the next bit
/// up.
struct SmallFloat {
    uint32_t exponentBits, mantissaBits;
    bool hasInfinity = true; ///< Without one, only the pattern of all ones is no number.
};
constexpr SmallFloat halfFloat{5, 10};

SmallFloat smallFloatOf(spv::FPEncoding encoding);
double decodeSmallFloat(uint64_t bits, SmallFloat format);
/// Rounds as the floating-point environment says. If it `saturates`, all that is too large becomes the largest number.
uint64_t encodeSmallFloat(double value, SmallFloat format, bool saturates = false);

inline double decodeFloat(uint64_t bits, uint32_t width) {
    if (width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
    return width == 64 ? std::bit_cast<double>(bits) : decodeSmallFloat(bits, halfFloat);
}

inline uint64_t encodeFloat(double value, uint32_t width) {
    if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
    return width == 64 ? std::bit_cast<uint64_t>(value) : encodeSmallFloat(value, halfFloat);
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
