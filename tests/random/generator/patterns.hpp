// The operations of random shaders. Each is defined for all operands.
//
//   $T  a value of the result's type       $S  its scalar          $V  a vector of its scalar
//   $B  booleans, as many as it is wide    $b  one boolean         $u  a uint
//   $N  numbers of another type, as many   $X  any variable's type
//   $K  a literal of the result's type     $1  the first value again
//   $W  a float that may pass `floatBound`, but is still exact     $Y  such a vector
//   $M  such a square matrix, as wide as the result
//   #T  the type's name    #w  its bits less one    #m  its greatest signed value    #p  a small positive number
#pragma once

#include <string_view>

namespace muster::random::patterns {

/// A pattern applies to the types that have all of its bits.
enum Needs : unsigned {
    Any = 0,
    Bool = 1 << 0,
    Integer = 1 << 1,
    Signed = 1 << 2,
    Unsigned = 1 << 3,
    Float = 1 << 4,
    Scalar = 1 << 5,
    Vector = 1 << 6,
    Bits32 = 1 << 7,
    Square = 1 << 8,
    Basic = 1 << 9,
    Aggregate = 1 << 10,
    Subgroup = 1 << 11,
    Spirv14 = 1 << 12,
};

struct Pattern {
    unsigned needs;
    std::string_view text;
};

constexpr Pattern values[] = {
    {Scalar, "($b ? $T : $T)"},
    // lavapipe gets it wrong when one constant selects between composite constants.
    {Vector, "($b != (ID > 99u) ? $T : $T)"},
    // Between two constant aggregates, glslang's selection is invalid before SPIR-V 1.4.
    {Aggregate, "($b != (ID > 99u) ? $T : (0, $T))"},
    {Aggregate | Spirv14, "($b != (ID > 99u) ? $T : $T)"},
    {Basic, "mix($T, $T, $B)"},

    {Bool | Scalar, "($T && $T)"},
    {Bool | Scalar, "($T || $T)"},
    {Bool | Scalar, "($T ^^ $T)"},
    {Bool | Scalar, "(!$T)"},
    {Bool | Scalar, "($N < $N)"},
    {Bool | Scalar, "($N <= $N)"},
    {Bool | Scalar, "($N > $N)"},
    {Bool | Scalar, "($N >= $N)"},
    {Bool | Scalar, "(!($N < $N))"},
    {Bool | Scalar, "($N == $N)"},
    {Bool | Scalar, "(!($N >= $N))"},
    {Bool | Scalar, "(($T ? 1 : #p) != #p)"},
    {Bool | Scalar, "($T ? $1 : $T)"},
    {Bool | Scalar, "($T ? $T : $1)"},
    {Bool | Scalar, "($N <= $1)"},
    {Bool | Scalar, "($X != $X)"},
    {Bool | Scalar, "(($u & #pu) == 0u)"},
    {Bool | Scalar, "($u % 3u == 1u)"},
    {Bool | Scalar, "any($V)"},
    {Bool | Scalar, "all($V)"},
    {Bool | Scalar | Subgroup, "subgroupAny($T)"},
    {Bool | Vector, "not($T)"},
    {Bool | Vector, "lessThan($N, $N)"},
    {Bool | Vector, "greaterThanEqual($N, $N)"},
    {Bool | Vector, "equal($N, $N)"},
    {Bool | Vector, "notEqual($T, $T)"},

    {Integer, "($T + $T)"},
    {Integer, "($T - $T)"},
    {Integer, "($T * $T)"},
    {Integer, "($T & $T)"},
    {Integer, "($T | $T)"},
    {Integer, "($T ^ $T)"},
    {Integer, "(~$T)"},
    {Integer, "(-$T)"},
    {Integer, "($T * $S)"},
    {Integer, "(($T + $K) + $K)"},
    {Integer, "($K - ($T - $K))"},
    {Integer, "(($K - $T) + $K)"},
    {Integer, "(($T * $K) * $K)"},
    {Integer, "(($T & $K) | $K)"},
    {Integer, "(($T + $T) - $1)"},
    {Integer, "($T + ($T - $1))"},
    {Integer, "($T - ($1 + $T))"},
    {Integer, "(($T + $K) - $K)"},
    {Integer, "(($T ^ $K) ^ $K)"},
    {Integer, "(~(~$T))"},
    {Integer, "($T * $K + $1 * $K)"},
    {Integer, "(($T ^ $T) ^ $1)"},
    {Integer, "($T << ($u & #wu))"},
    {Integer, "($T >> ($u & #wu))"},
    {Integer, "($T >> ($T & #T(#w)))"},
    {Integer, "(($T << #p) >> #p)"},
    {Integer, "(($T >> #p) >> #w)"},
    {Integer, "(($T << #w) << #p)"},
    {Integer, "($T / #T(#p))"},
    {Integer, "(($T * #T(#p)) / #T(#p))"},
    {Integer, "min($T, $T)"},
    {Integer, "max($T, $T)"},
    {Integer, "clamp($T, #T(#p), #T(100))"},
    {Integer | Bits32 | Subgroup, "subgroupAdd($T)"},
    {Integer | Bits32 | Subgroup, "subgroupExclusiveXor($T)"},
    {Integer | Bits32 | Subgroup, "subgroupBroadcastFirst($T)"},
    {Integer | Bits32, "#T(bitCount($T))"},
    {Integer | Bits32, "#T(findLSB($T))"},
    {Integer | Bits32, "#T(findMSB($T))"},
    {Integer | Bits32, "bitfieldReverse($T)"},
    {Integer | Bits32, "bitfieldExtract($T, int($u & 15u), int($u & 15u))"},
    {Integer | Bits32, "bitfieldInsert($T, $T, int($u & 15u), #p)"},
    {Unsigned, "($T / ($T | #T(1)))"},
    {Unsigned, "($T % ($T | #T(2)))"},
    {Unsigned, "($T % #T(#p))"},
    {Signed, "($T / (($T & #T(63)) + #T(1)))"},
    {Signed, "($T / #T(-1 - #p))"},
    {Signed, "(($T & #T(#m)) % #T(#p))"},
    {Signed, "abs($T)"},
    {Signed, "sign($T)"},
    {Unsigned | Scalar | Bits32, "floatBitsToUint(float($u & 255u) + 0.5)"},
    {Unsigned | Scalar | Bits32, "packHalf2x16(vec2($u & 255u, $u & 7u))"},
    {Unsigned | Scalar | Bits32, "pack32(unpack16($T).yx)"},

    {Float, "clamp($W, #T(-16), #T(16))"},
    {Float, "clamp($W, #T(-15), #T(15))"},
    {Float, "(mod($W, #T(32)) - #T(16))"},
    {Float, "(mod($W, #T(16)) - #T(7))"},
    {Float, "mod($W, #T(16))"},
    {Float, "(-$T)"},
    {Float, "(-(-$T))"},
    {Float | Vector, "clamp(#T(cross(($T).xyy, ($T).yxx).zxyz), #T(-16), #T(16))"},
    {Float, "abs($T)"},
    {Float, "sign($T)"},
    {Float, "min($T, $T)"},
    {Float, "max($T, $T)"},
    {Float, "step($T, $T)"},
    {Float, "floor($T * #T(0.25))"},
    {Float, "ceil($T / #T(2))"},
    {Float, "trunc(($T + $T) * #T(0.5))"},
    // lavapipe rounds the ties of 64-bit floats toward zero.
    {Float | Bits32, "roundEven($T * #T(0.5))"},
    {Float, "roundEven($T + #T(0.75))"},
    {Float, "(fract($T / #T(8)) * #T(8))"},
    {Float, "mix($T, $T, #T($B))"},

    {Square, "transpose($T)"},
    {Square, "(-$T)"},
};

/// One level of these stays below 2^11, which 16-bit floats hold exactly, and two stay below 2^24.
constexpr Pattern wideFloats[] = {
    {Any, "($W + $W)"},
    {Any, "($W - $W)"},
    {Any, "($W - $1)"},
    {Any, "($W + (-$W))"},
    {Any, "((-$W) - $W)"},
    {Any, "($W * $W)"},
    {Any, "($W * $S)"},
    {Any, "($W * $K)"},
    {Any, "($K - $W)"},
    {Any, "($W + $K)"},
    {Any, "(-$W)"},
    {Any, "fma($W, $W, $W)"},
    {Any, "($W * $W + $W)"},
    {Scalar, "dot($Y, $Y)"},
    {Vector | Bits32, "($M * $W)"},
    {Vector | Bits32, "($W * $M)"},
    {Vector | Bits32, "outerProduct($W, $W)[1]"},
};

constexpr std::string_view wideMatrices[] = {"($T * $T)", "($T + $T)", "($T * 3.0)", "matrixCompMult($T, $T)"};

/// Loops that end within `maxTrips` whatever their body does. #i is the counter, and #n a number of trips.
constexpr unsigned maxTrips = 5;
struct Loop {
    std::string_view head;
    std::string_view tail = "}\n";
};
constexpr Loop loops[] = {
    {"for (int #i = 0; #i < #n; ++#i) {\n"},
    {"for (int #i = 0; #i < #n; ++#i) {\n"},
    {"for (int #i = #n; #i >= 0; #i--) {\n"},
    {"for (int #i = -3; #i <= #n; #i += 2) {\n"},
    {"for (int #i = 0; #i != #n; ++#i) {\n"},
    {"for (int #i = 1; #n * 4 > #i; #i *= 2) {\n"},
    {"for (int #i = 4 * #n; #i > 0; #i >>= 1) {\n"},
    {"for (int #i = 3; uint(#i) < uint(#n); --#i) {\n"},
    {"for (int #i = 0x7ffffffe; #i > #n; ++#i) {\n"},
    {"for (int #i = 0; #i < int($u & 3u); ++#i) {\n"},
    {"for (int #i = 0; #i < #n && $b; ++#i) {\n"},
    {"for (int #i = 0; #i < #n; ++#i, hash += $u) {\n"},
    {"for (int #i = 0;; ++#i) {\nif (#i >= #n) break;\n"},
    {"while (#i++ < #n) {\n"},
    {"while (true) {\nif (++#i > #n) break;\n"},
    {"do {\n", "} while (++#i < #n);\n"},
    {"do {\n", "} while (++#i < #n && $b);\n"},
    {"do {\n", "} while (false);\n"},
};

} // namespace muster::random::patterns
