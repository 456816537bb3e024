#include "device/script/data_type.hpp"

#include "device/registry/registry.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace muster::device {
namespace {

static_assert(std::endian::native == std::endian::little);

/// In the order of `Numeric`.
constexpr std::string_view numericNames[] = {"UINT",    "SINT",    "UNORM",  "SNORM", "SRGB",
                                             "USCALED", "SSCALED", "SFLOAT", "UFLOAT"};

struct ScalarType {
    std::string_view name;
    uint32_t bits;
    Numeric numeric;
};

constexpr ScalarType scalarTypes[] = {
    {"int8", 8, Numeric::Sint},    {"int16", 16, Numeric::Sint},   {"int32", 32, Numeric::Sint},
    {"int64", 64, Numeric::Sint},  {"uint8", 8, Numeric::Uint},    {"uint16", 16, Numeric::Uint},
    {"uint32", 32, Numeric::Uint}, {"uint64", 64, Numeric::Uint},  {"float16", 16, Numeric::Float},
    {"float", 32, Numeric::Float}, {"double", 64, Numeric::Float},
};

uint64_t lowBits(uint32_t count) { return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

int64_t signExtended(uint64_t pattern, uint32_t bits) {
    return static_cast<int64_t>(pattern << (64 - bits)) >> (64 - bits);
}

/// The 16-, 11- and 10-bit floats all have five bits of exponent.
double smallFloat(uint64_t pattern, uint32_t fractionBits) {
    const int exponent = static_cast<int>(pattern >> fractionBits & 31);
    const double fraction = std::ldexp(static_cast<double>(pattern & lowBits(fractionBits)), -int(fractionBits));
    const double special = fraction == 0 ? INFINITY : NAN;
    const double magnitude =
        exponent == 31 ? special : std::ldexp(fraction + (exponent != 0), std::max(exponent, 1) - 15);
    return pattern >> (fractionBits + 5) ? -magnitude : magnitude;
}

/// Rounds toward zero, as Amber does: scripts with tight tolerances count on those inputs.
uint64_t halfPattern(double value) {
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    const double magnitude = std::abs(static_cast<float>(value));
    if (std::isnan(value)) return sign | 0x7e00;
    if (magnitude >= 65536) return sign | 0x7c00;
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    // The leading 1 spills into the exponent's bits.
    const auto significand = static_cast<uint64_t>(std::ldexp(magnitude, 10 - exponent));
    return sign | ((uint64_t(exponent + 14) << 10) + significand);
}

VkFormat vulkanFormatNamed(std::string_view name) {
    const std::string fullName = fmt::format("VK_FORMAT_{}", name);
    for (const registry::Enumerant& each : registry::enumerants)
        if (each.name == fullName) return static_cast<VkFormat>(each.value);
    return VK_FORMAT_UNDEFINED;
}

/// Reads a part of a format's name such as "R5G6B5".
bool appendChannels(std::string_view part, std::vector<Component>& channels) {
    for (size_t at = 0; at < part.size();) {
        Component component{.bits = 0, .channel = part[at++]};
        while (at < part.size() && part[at] >= '0' && part[at] <= '9')
            component.bits = component.bits * 10 + (part[at++] - '0');
        if (component.bits == 0 || !std::strchr("RGBADSX", component.channel)) return false;
        channels.push_back(component);
    }
    return true;
}

} // namespace

uint64_t Component::load(const uint8_t* element) const {
    uint64_t word = 0;
    std::memcpy(&word, element + bitOffset / 8, (bitOffset % 8 + bits + 7) / 8);
    return word >> bitOffset % 8 & lowBits(bits);
}

void Component::store(uint8_t* element, uint64_t pattern) const {
    std::memcpy(element + bitOffset / 8, &pattern, bits / 8);
}

double Component::number(uint64_t pattern) const {
    if (!isFloat()) return isSigned() ? static_cast<double>(signExtended(pattern, bits)) : static_cast<double>(pattern);
    if (bits == 64) return std::bit_cast<double>(pattern);
    if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(pattern));
    return smallFloat(pattern, numeric == Numeric::Ufloat ? bits - 5 : bits - 6);
}

double Component::shaderValue(uint64_t pattern) const {
    const double value = number(pattern);
    if (numeric == Numeric::Snorm) return std::max(-1.0, value / static_cast<double>(lowBits(bits - 1)));
    if (numeric != Numeric::Unorm && numeric != Numeric::Srgb) return value;
    const double unit = value / static_cast<double>(lowBits(bits));
    if (numeric == Numeric::Unorm || channel == 'A') return unit;
    return unit <= 0.04045 ? unit / 12.92 : std::pow((unit + 0.055) / 1.055, 2.4);
}

uint64_t Component::floatPattern(double value) const {
    if (bits == 64) return std::bit_cast<uint64_t>(value);
    return bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : halfPattern(value);
}

std::string Component::text(uint64_t pattern) const {
    if (!isFloat()) return isSigned() ? std::to_string(signExtended(pattern, bits)) : std::to_string(pattern);
    return bits == 64 ? fmt::to_string(number(pattern)) : fmt::to_string(static_cast<float>(number(pattern)));
}

const Component* DataType::channel(char letter) const {
    for (const Component& component : channels)
        if (component.channel == letter) return &component;
    return nullptr;
}

std::optional<DataType> formatNamed(std::string_view name) {
    DataType type{.name = std::string(name), .format = vulkanFormatNamed(name)};
    if (type.format == VK_FORMAT_UNDEFINED) return std::nullopt;
    bool packed = false;
    size_t typed = 0;
    for (const std::string_view part : split(name, '_')) {
        const auto* numeric = std::find(std::begin(numericNames), std::end(numericNames), part);
        if (numeric != std::end(numericNames))
            for (; typed < type.channels.size(); ++typed)
                type.channels[typed].numeric = static_cast<Numeric>(numeric - std::begin(numericNames));
        else if (part.starts_with("PACK"))
            packed = true;
        else if (!appendChannels(part, type.channels))
            return std::nullopt;
    }
    // A packed format's name starts with the most significant bits.
    if (packed) std::reverse(type.channels.begin(), type.channels.end());
    uint32_t bits = 0;
    for (Component& component : type.channels) component.bitOffset = std::exchange(bits, bits + component.bits);
    type.size = type.unpaddedSize = bits / 8;
    type.values = packed ? std::vector<Component>{{.bits = bits}} : type.channels;
    return type;
}

std::optional<DataType> shaderTypeNamed(std::string_view name, BufferLayout layout, uint32_t matrixStride) {
    DataType type{.name = std::string(name)};
    const bool isArray = name.ends_with("[]");
    if (isArray) name.remove_suffix(2);
    const auto isDimension = [&](size_t at) { return name[at] >= '2' && name[at] <= '4'; };
    uint32_t rows = 1;
    uint32_t columns = 1;
    if (name.size() > 6 && name.starts_with("vec") && isDimension(3) && name[4] == '<' && name.back() == '>') {
        rows = name[3] - '0';
        name = name.substr(5, name.size() - 6);
    } else if (name.size() > 8 && name.starts_with("mat") && isDimension(3) && name[4] == 'x' && isDimension(5) &&
               name[6] == '<' && name.back() == '>') {
        columns = name[3] - '0';
        rows = name[5] - '0';
        name = name.substr(7, name.size() - 8);
    }
    const auto* scalar = std::find_if(std::begin(scalarTypes), std::end(scalarTypes),
                                      [&](const ScalarType& each) { return each.name == name; });
    if (scalar == std::end(scalarTypes)) return std::nullopt;

    const uint32_t columnSize = rows * scalar->bits / 8;
    const bool repeats = isArray || columns > 1;
    type.alignment = roundUp(std::bit_ceil(columnSize), repeats && layout == BufferLayout::Std140 ? 16 : 1);
    const uint32_t columnStride = matrixStride ? std::max(matrixStride, columnSize) : type.alignment;
    type.size = columnStride * columns;
    type.unpaddedSize = repeats ? type.size : columnSize;
    std::string formatName;
    for (uint32_t column = 0; column < columns; ++column) {
        for (uint32_t row = 0; row < rows; ++row) {
            const uint32_t bitOffset = column * columnStride * 8 + row * scalar->bits;
            type.values.push_back({bitOffset, scalar->bits, scalar->numeric, "RGBA"[row]});
            formatName += fmt::format("{}{}", "RGBA"[row], scalar->bits);
        }
    }
    if (columns == 1) {
        type.format = vulkanFormatNamed(fmt::format("{}_{}", formatName, numericNames[size_t(scalar->numeric)]));
        type.channels = type.values;
    }
    return type;
}

} // namespace muster::device
