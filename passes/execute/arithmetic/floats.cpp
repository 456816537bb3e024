#include "passes/execute/arithmetic/floats.hpp"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

namespace muster::execute {
namespace {

constexpr int leastSmallExponent = -14;
constexpr uint64_t fullSmallExponent = 31;

} // namespace

double decodeSmallFloat(uint64_t bits, uint32_t digits) {
    const uint64_t one = uint64_t{1} << digits;
    const uint64_t mantissa = bits & (one - 1);
    const uint64_t exponent = bits >> digits & fullSmallExponent;
    // A normal number only needs its fields moved, and another bias.
    if (exponent != 0 && exponent != fullSmallExponent)
        return std::bit_cast<double>((bits >> (digits + 5) & 1) << 63 | (exponent + 1023 - 15) << 52 |
                                     mantissa << (52 - digits));
    double magnitude = 0;
    if (exponent == fullSmallExponent) {
        magnitude = mantissa == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
    } else {
        magnitude = static_cast<double>(mantissa) / static_cast<double>(one << -leastSmallExponent);
    }
    return (bits >> (digits + 5) & 1) != 0 ? -magnitude : magnitude;
}

uint64_t encodeSmallFloat(double value, uint32_t digits) {
    const uint64_t sign = std::signbit(value) ? uint64_t{1} << (digits + 5) : 0;
    const uint64_t infinity = fullSmallExponent << digits;
    if (std::isnan(value)) return sign | infinity | uint64_t{1} << (digits - 1);
    if (std::isinf(value)) return sign | infinity;
    if (value == 0) return sign;
    const int exponent = std::max(std::ilogb(value), leastSmallExponent);
    const double mantissa = std::abs(std::nearbyint(std::ldexp(value, static_cast<int>(digits) - exponent)));
    // The mantissa's leading one, and a carry from rounding, add themselves to the exponent.
    const uint64_t magnitude =
        (static_cast<uint64_t>(exponent - leastSmallExponent) << digits) + static_cast<uint64_t>(mantissa);
    if (magnitude < infinity) return sign | magnitude;
    const int rounding = std::fegetround();
    const bool roundsAway = rounding == FE_TONEAREST || rounding == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
    return sign | (roundsAway ? infinity : infinity - 1);
}

double roundToEven(double value) {
    return std::isfinite(value) ? std::copysign(value - std::remainder(value, 1.0), value) : value;
}

} // namespace muster::execute
