// How the elements of a buffer or image lie in memory, and how their numbers are read and written.
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muster::device {

enum class Numeric : uint8_t { Uint, Sint, Unorm, Snorm, Srgb, Uscaled, Sscaled, Float, Ufloat };

/// One number within an element.
struct Component {
    uint32_t bitOffset = 0;
    uint32_t bits = 32;
    Numeric numeric = Numeric::Uint;
    char channel = 'R'; ///< One of "RGBADSX".

    bool operator==(const Component&) const = default;
    bool isFloat() const { return numeric == Numeric::Float || numeric == Numeric::Ufloat; }
    bool isInteger() const { return numeric == Numeric::Uint || numeric == Numeric::Sint; }
    bool isSigned() const {
        return numeric == Numeric::Sint || numeric == Numeric::Snorm || numeric == Numeric::Sscaled;
    }

    uint64_t load(const uint8_t* element) const;
    void store(uint8_t* element, uint64_t pattern) const;

    /// The number that a script writes for a bit pattern: normalized formats are given as integers.
    double number(uint64_t pattern) const;
    /// The number that a shader sees.
    double shaderValue(uint64_t pattern) const;
    /// For floating-point components of 16, 32 or 64 bits.
    uint64_t floatPattern(double value) const;
    std::string text(uint64_t pattern) const;
};

enum class BufferLayout : uint8_t { Std430, Std140 };

struct DataType {
    std::string name{};
    uint32_t size = 0; ///< From one element to the next.
    uint32_t alignment = 1;
    uint32_t unpaddedSize = 0;
    VkFormat format = VK_FORMAT_UNDEFINED;
    std::vector<Component> values{};   ///< What a script gives for an element: one integer, for a packed format.
    std::vector<Component> channels{}; ///< Empty unless there is a format.

    const Component* channel(char letter) const;
    const Component& valueAt(size_t index) const { return values[index % values.size()]; }
    /// Of the element that holds the value with this index.
    size_t elementOffset(size_t index) const { return index / values.size() * size; }
};

/// A Vulkan format such as "R8G8B8A8_UNORM".
std::optional<DataType> formatNamed(std::string_view name);

/// A type such as "uint32", "vec3<float>" or "mat2x4<float16>[]". A stride of 0 is the layout's own.
std::optional<DataType> shaderTypeNamed(std::string_view name, BufferLayout layout, uint32_t matrixStride = 0);

inline uint32_t roundUp(uint32_t size, uint32_t alignment) { return (size + alignment - 1) / alignment * alignment; }

} // namespace muster::device
