#include "passes/execute/run/texels.hpp"

#include "ir/types.hpp"
#include "passes/execute/arithmetic/floats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace muster::execute {
namespace {

using Numeric = TexelFormat::Numeric;
constexpr size_t alphaChannel = 3;
constexpr uint32_t smallExponentBits = 5;

double fromSrgb(double x) { return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4); }
double toSrgb(double x) { return x <= 0.0031308 ? x * 12.92 : 1.055 * std::pow(x, 1 / 2.4) - 0.055; }

double decodeChannel(Numeric numeric, uint64_t bits, uint32_t width) {
    const auto most = static_cast<double>(widthMask(numeric == Numeric::SNorm ? width - 1 : width));
    switch (numeric) {
    case Numeric::Float:
        return width < 16 ? decodeSmallFloat(bits, {smallExponentBits, width - smallExponentBits})
                          : decodeFloat(bits, width);
    case Numeric::UNorm: return static_cast<double>(bits) / most;
    case Numeric::Srgb: return fromSrgb(static_cast<double>(bits) / most);
    case Numeric::SNorm: return std::max(static_cast<double>(signExtend(bits, width)) / most, -1.0);
    case Numeric::SScaled: return static_cast<double>(signExtend(bits, width));
    default: return static_cast<double>(bits);
    }
}

uint64_t encodeChannel(Numeric numeric, double value, uint32_t width) {
    if (numeric == Numeric::Float)
        return width < 16
                   ? encodeSmallFloat(value < 0 ? 0 : std::abs(value), {smallExponentBits, width - smallExponentBits})
                   : encodeFloat(value, width);
    const bool isSigned = numeric == Numeric::SNorm || numeric == Numeric::SScaled;
    const auto most = static_cast<double>(widthMask(std::min(isSigned ? width - 1 : width, 32U)));
    if (numeric == Numeric::Srgb) value = toSrgb(value);
    if (numeric != Numeric::UScaled && numeric != Numeric::SScaled) value *= most;
    return std::isnan(value) ? 0
                             : static_cast<uint64_t>(
                                   static_cast<int64_t>(roundToEven(std::clamp(value, isSigned ? -most : 0, most))));
}

Numeric numericOf(const TexelFormat& format, size_t channel) {
    return format.numeric == Numeric::Srgb && channel == alphaChannel ? Numeric::UNorm : format.numeric;
}

} // namespace

bool holdsIntegers(const TexelFormat& format) {
    return format.numeric == Numeric::UInt || format.numeric == Numeric::SInt;
}

Texel decodeTexel(const TexelFormat& format, const std::byte* bytes) {
    Texel texel{0, 0, 0, holdsIntegers(format) ? 1 : std::bit_cast<uint64_t>(1.0)};
    for (size_t channel = 0; channel < texel.size(); ++channel) {
        const auto [firstBit, width] = format.channels[channel];
        if (width == 0) continue;
        uint64_t bits = 0;
        for (uint32_t byte = (firstBit + width + 7U) / 8; byte-- > firstBit / 8U;)
            bits = bits << 8 | static_cast<uint8_t>(bytes[byte]);
        bits = bits >> (firstBit % 8) & widthMask(width);
        texel[channel] = format.numeric == Numeric::UInt ? bits
                         : format.numeric == Numeric::SInt
                             ? static_cast<uint64_t>(signExtend(bits, width))
                             : std::bit_cast<uint64_t>(decodeChannel(numericOf(format, channel), bits, width));
    }
    return texel;
}

void encodeTexel(const TexelFormat& format, const Texel& texel, std::byte* bytes) {
    std::fill_n(bytes, format.bytes, std::byte{0});
    for (size_t channel = 0; channel < texel.size(); ++channel) {
        const auto [firstBit, width] = format.channels[channel];
        if (width == 0) continue;
        uint64_t bits = holdsIntegers(format)
                            ? texel[channel]
                            : encodeChannel(numericOf(format, channel), std::bit_cast<double>(texel[channel]), width);
        bits = (bits & widthMask(width)) << (firstBit % 8);
        for (uint32_t byte = firstBit / 8U; bits != 0; ++byte, bits >>= 8) bytes[byte] |= static_cast<std::byte>(bits);
    }
}

} // namespace muster::execute
