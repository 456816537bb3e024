#include "passes/execute/arithmetic/floats.hpp"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

namespace muster::execute {
namespace {

constexpr int doubleBias = 1023;
constexpr int doubleMantissaBits = 52;

double powerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + doubleBias) << doubleMantissaBits);
}

/// That of the least normal number, and of the denormals.
int leastExponent(SmallFloat format) { return 2 - (1 << (format.exponentBits - 1)); }
uint64_t signBitOf(SmallFloat format) { return uint64_t{1} << (format.exponentBits + format.mantissaBits); }
/// The least pattern that is no finite number.
uint64_t firstSpecial(SmallFloat format) {
    return signBitOf(format) - (format.hasInfinity ? uint64_t{1} << format.mantissaBits : 1);
}

} // namespace

SmallFloat smallFloatOf(spv::FPEncoding encoding) {
    switch (encoding) {
    case spv::FPEncoding::Float8E4M3EXT: return {4, 3, false};
    case spv::FPEncoding::Float8E5M2EXT: return {5, 2};
    default: return {8, 7};
    }
}

double decodeSmallFloat(uint64_t bits, SmallFloat format) {
    const uint64_t one = uint64_t{1} << format.mantissaBits;
    const uint64_t pattern = bits & (signBitOf(format) - 1);
    double magnitude = std::numeric_limits<double>::quiet_NaN();
    if (pattern < firstSpecial(format)) {
        const auto field = static_cast<int>(pattern >> format.mantissaBits);
        const int exponent = leastExponent(format) + std::max(field - 1, 0);
        magnitude = static_cast<double>((field != 0 ? one : 0) + (pattern & (one - 1))) *
                    powerOfTwo(exponent - static_cast<int>(format.mantissaBits));
    } else if (pattern == firstSpecial(format) && format.hasInfinity) {
        magnitude = std::numeric_limits<double>::infinity();
    }
    return (bits & signBitOf(format)) != 0 ? -magnitude : magnitude;
}

uint64_t encodeSmallFloat(double value, SmallFloat format, bool saturates) {
    const uint64_t sign = std::signbit(value) ? signBitOf(format) : 0;
    const uint64_t special = firstSpecial(format);
    if (std::isnan(value)) return sign | special | uint64_t{1} << (format.mantissaBits - 1);
    if (std::isinf(value)) return sign | (saturates ? special - 1 : special);
    const auto field = static_cast<int>(std::bit_cast<uint64_t>(std::abs(value)) >> doubleMantissaBits);
    const int exponent = std::max(field - doubleBias, leastExponent(format));
    const double mantissa =
        std::abs(std::nearbyint(value * powerOfTwo(static_cast<int>(format.mantissaBits) - exponent)));
    // The mantissa's leading one, and a carry from rounding, add themselves to the exponent.
    const uint64_t pattern = (static_cast<uint64_t>(exponent - leastExponent(format)) << format.mantissaBits) +
                             static_cast<uint64_t>(mantissa);
    if (pattern < special) return sign | pattern;
    const int rounding = std::fegetround();
    const bool roundsAway = rounding == FE_TONEAREST || rounding == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
    return sign | (roundsAway && !saturates ? special : special - 1);
}

double roundToEven(double value) {
    return std::isfinite(value) ? std::copysign(value - std::remainder(value, 1.0), value) : value;
}

} // namespace muster::execute
