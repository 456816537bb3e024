#include "ir/spec_values.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/type_views.hpp"
#include "ir/types.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <optional>

namespace muster {
namespace {

constexpr std::string_view bitsPrefix = "bits:";

template <class Number, class... Base>
std::optional<Number> parseWhole(std::string_view text, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<uint64_t> parseInteger(std::string_view text, uint32_t width, bool isSigned) {
    if (text.starts_with('-')) {
        const auto number = parseWhole<int64_t>(text);
        const auto bits = static_cast<uint64_t>(number.value_or(0)) & widthMask(width);
        return number && isSigned && signExtend(bits, width) == *number ? std::optional(bits) : std::nullopt;
    }
    const bool isHex = text.starts_with("0x") || text.starts_with("0X");
    const auto number = parseWhole<uint64_t>(text.substr(isHex ? 2 : 0), isHex ? 16 : 10);
    return number && *number <= widthMask(isSigned && !isHex ? width - 1 : width) ? number : std::nullopt;
}

/// Rounded to nearest. Devices differ on denormals, infinities and NaNs, so those give nothing.
std::optional<uint64_t> parseFloat(std::string_view text, uint32_t width) {
    const auto value = parseWhole<double>(text);
    if (!value || (*value != 0 && !std::isnormal(*value))) return std::nullopt;
    const uint64_t sign = std::signbit(*value) ? uint64_t{1} << (width - 1) : 0;
    if (*value == 0) return sign;
    const int digits = width == 16 ? 10 : width == 32 ? 23 : 52;
    const int bias = (1 << (static_cast<int>(width) - digits - 2)) - 1;
    const int exponent = std::ilogb(*value);
    if (exponent + bias < 1 || exponent > bias) return std::nullopt;
    const double significand = std::nearbyint(std::ldexp(std::abs(*value), digits - exponent));
    // The leading one of the significand, and a carry from rounding it, add themselves to the exponent.
    const uint64_t bits = (static_cast<uint64_t>(exponent + bias - 1) << digits) + static_cast<uint64_t>(significand);
    if (bits >> digits > 2 * static_cast<uint64_t>(bias)) return std::nullopt;
    return sign | bits;
}

} // namespace

const SpecValue* statedValueOf(const Module& module, Id constant, std::span<const SpecValue> values) {
    const auto specId = decorationValue(module, constant, spv::Decoration::SpecId);
    for (size_t index = values.size(); index-- > 0;)
        if (values[index].id == specId) return &values[index];
    return nullptr;
}

uint64_t specValueBits(const Module& module, Id type, const SpecValue& stated) {
    const std::string& text = stated.value;
    const uint32_t width = bitWidth(module, type);
    std::optional<uint64_t> bits;
    std::string expected = "a " + std::to_string(width) + "-bit ";
    if (module.op(type) == OpTypeBool) {
        expected = "true or false";
        if (text == "true" || text == "1") bits = 1;
        if (text == "false" || text == "0") bits = 0;
    } else if (const view::IntType integer{module, type}) {
        expected += integer.isSigned() ? "signed integer" : "unsigned integer";
        bits = parseInteger(text, width, integer.isSigned());
    } else {
        expected += "float that is zero or normal, or its bits, as in bits:0x7f800000";
        if (text.starts_with(bitsPrefix))
            bits = parseInteger(text.substr(bitsPrefix.size()), width, false);
        else if (const view::FloatType real{module, type}; real && real.isIeee())
            bits = parseFloat(text, width);
    }
    if (!bits)
        throw Refusal(RuleId::Usage,
                      "'" + text + "' is no value for specialization constant " + std::to_string(stated.id),
                      "give it " + expected);
    return *bits;
}

std::string specValueText(const Module& module, Id type, uint64_t bits) {
    if (module.op(type) == OpTypeBool) return bits != 0 ? "true" : "false";
    const uint32_t width = bitWidth(module, type);
    bits &= widthMask(width);
    if (const view::IntType integer{module, type})
        return integer.isSigned() && width != 0 ? std::to_string(signExtend(bits, width)) : std::to_string(bits);
    const std::string decimal = width == 64 ? fmt::format("{}", std::bit_cast<double>(bits))
                                            : fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
    const bool isExact = (width == 32 || width == 64) && parseFloat(decimal, width) == bits;
    return isExact ? decimal : fmt::format("{}{:#x}", bitsPrefix, bits);
}

uint64_t defaultBits(const Module& module, Id constant) {
    if (module.op(constant) != OpSpecConstant) return module.op(constant) == OpSpecConstantTrue ? 1 : 0;
    const uint64_t high = module.operands(constant).size() > 1 ? module.literal(constant, 1) : 0;
    return high << 32 | module.literal(constant, 0);
}

} // namespace muster
