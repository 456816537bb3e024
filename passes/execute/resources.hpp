// What a dispatch works on: buffers, images and samplers that the caller owns, or inputs that the caller makes up.
#pragma once

#include "passes/execute/fault.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace muster::execute {

/// Where the shader finds a resource. `element` is the index into an array of descriptors.
struct Descriptor {
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t element = 0;
    bool operator==(const Descriptor&) const = default;
};

/// The device address of `Dispatch::memory[index]`.
constexpr uint64_t deviceAddress(uint32_t index) { return (uint64_t{index} + 1) << 40; }

/// A uniform or storage buffer.
struct BufferBinding {
    Descriptor descriptor;
    uint32_t memory = 0; ///< Into `Dispatch::memory`. Bindings may share one.
    uint64_t offset = 0;
    uint64_t size = UINT64_MAX; ///< Cut to what the memory holds.
};

struct TexelFormat {
    enum class Numeric : uint8_t { UInt, SInt, UNorm, SNorm, UScaled, SScaled, Float, Srgb };
    struct Channel {
        uint8_t firstBit = 0; ///< Counted from the lowest bit of the texel's first byte.
        uint8_t bits = 0;     ///< 0 if the format lacks the channel. Floats of 10 and 11 bits have no sign.
    };
    Numeric numeric = Numeric::Float;
    uint32_t bytes = 0;
    std::array<Channel, 4> channels{}; ///< Red, green, blue and alpha.
};

/// An image or a texel buffer. The shader's type says how many dimensions it has.
struct ImageBinding {
    /// Tightly packed: x runs fastest, then y, then z or the layer.
    struct Level {
        uint32_t memory = 0; ///< Into `Dispatch::memory`.
        uint64_t offset = 0;
        Size3 size{1, 1, 1}; ///< The third is the depth or the number of layers, also for an array of 1D images.
    };
    Descriptor descriptor;
    TexelFormat format;
    std::vector<Level> levels; ///< From the view's base level on.
    uint32_t samples = 1;      ///< A texel's samples lie side by side.
};

/// A combined image sampler is an `ImageBinding` and a `SamplerBinding` with one descriptor.
struct SamplerBinding {
    enum class Filter : uint8_t { Nearest, Linear };
    /// In the order of VkSamplerAddressMode.
    enum class Address : uint8_t { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge };
    enum class Border : uint8_t { TransparentBlack, OpaqueBlack, OpaqueWhite };
    /// In the order of VkCompareOp.
    enum class Compare : uint8_t { Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always };

    Descriptor descriptor;
    Filter magnify = Filter::Nearest;
    Filter minify = Filter::Nearest;
    Filter betweenLevels = Filter::Nearest;
    std::array<Address, 3> address{};
    Border border = Border::TransparentBlack;
    Compare compare = Compare::Never;
    float minLevel = 0;
    float maxLevel = 1000;
    bool isNormalized = true;
};

/// Asks for the bits of a made-up input. Equal questions must get equal answers within a run.
///
/// Device addresses are not asked for: each one that the shader reads as an input is a buffer of its own.
struct Question {
    enum class Kind : uint8_t {
        Scalar,      ///< The first read of a scalar that the run hasn't written.
        Texel,       ///< The same for `component` of a texel. `offset` differs for each texel and component.
        ArrayLength, ///< Of the runtime array at the end of `variable`. It bounds no access.
        ImageSize,   ///< `component` 0 to 2; 3 for the number of levels, 4 for that of samples. It bounds no access.
        Result,      ///< `component` of what `inst` gives, such as a sample. `offset` is a hash of the operands.
    };
    Kind kind = Kind::Scalar;
    Id inst = Id::None;
    Id type = Id::None; ///< A boolean, integer or float type.
    MemoryKind memory = MemoryKind::Buffer;
    Id variable = Id::None; ///< None behind a device address.
    uint32_t element = 0;   ///< Of an array of descriptors, or which device address.
    uint64_t offset = 0;    ///< In bytes. `Program::pathTo` names it.
    uint32_t component = 0;
    uint32_t turn = 0; ///< Of the innermost loop; 0 outside of loops.
};

} // namespace muster::execute
