#pragma once

#include "passes/execute/resources.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace muster::execute {

/// Red, green, blue and alpha. Each is an integer, extended to 64 bits, or the bits of a double.
using Texel = std::array<uint64_t, 4>;
constexpr uint32_t maxTexelBytes = 32;

bool holdsIntegers(const TexelFormat& format);
/// What the format lacks reads as 0, but alpha as 1.
Texel decodeTexel(const TexelFormat& format, const std::byte* bytes);
/// Fills in `format.bytes` bytes.
void encodeTexel(const TexelFormat& format, const Texel& texel, std::byte* bytes);

/// A made-up image has four words for each texel, and its coordinates are packed into the offset.
constexpr uint32_t madeUpTexelBytes = 16;
constexpr uint32_t madeUpAxisBits = 14;
constexpr uint32_t madeUpLayerBits = 8;

} // namespace muster::execute
