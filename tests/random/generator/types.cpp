#include "types.hpp"

#include <fmt/format.h>

#include <functional>

namespace muster::random {
namespace {

std::string basicName(Number number, unsigned bits, unsigned width) {
    constexpr const char* scalars[] = {"bool", "int", "uint", "float"};
    const char* scalar = scalars[static_cast<int>(number)];
    if (width == 1) return bits == 32 ? scalar : fmt::format("{}{}_t", scalar, bits);
    if (bits != 32) return fmt::format("{}{}vec{}", scalar[0], bits, width);
    return number == Number::Float ? fmt::format("vec{}", width) : fmt::format("{}vec{}", scalar[0], width);
}

std::string scalarLiteral(const Type& type, int64_t value) {
    const unsigned spare = 64 - type.bits;
    const uint64_t top = static_cast<uint64_t>(value) << spare;
    const char* size = type.bits == 64 ? "l" : "";
    std::string text;
    switch (type.number) {
    case Number::Bool: return value & 1 ? "true" : "false";
    case Number::Float: text = fmt::format("{}.0", value % (floatBound + 1)); break;
    case Number::Unsigned: text = fmt::format("{}u{}", top >> spare, size); break;
    case Number::Signed:
        // The least integer has no decimal literal.
        if (top == uint64_t{1} << 63) return fmt::format("{}({:#x}u{})", type.name, top >> spare, size);
        text = fmt::format("{}{}", static_cast<int64_t>(top) >> spare, size);
    }
    if (type.bits != 32) return fmt::format("{}({})", type.name, text);
    return text[0] == '-' ? fmt::format("({})", text) : text;
}

std::string composeLiteral(const Type& type, const std::function<int64_t(const Type&)>& value) {
    if (type.shape == Shape::Scalar) return scalarLiteral(type, value(type));
    std::string text = type.name + "(";
    for (const Type* part : type.parts) text += composeLiteral(*part, value) + ", ";
    return text.replace(text.size() - 2, 2, ")");
}

} // namespace

std::string Type::selector(unsigned part) const {
    if (shape == Shape::Vector) return {'.', "xyzw"[part]};
    return shape == Shape::Struct ? fmt::format(".m{}", part) : fmt::format("[{}]", part);
}

std::vector<std::pair<std::string, const Type*>> Type::leaves() const {
    if (shape == Shape::Scalar) return {{"", this}};
    std::vector<std::pair<std::string, const Type*>> all;
    for (unsigned i = 0; i < parts.size(); ++i)
        for (const auto& [path, type] : parts[i]->leaves()) all.emplace_back(selector(i) + path, type);
    return all;
}

const Type& Types::intern(const Type& type) { return byName.try_emplace(type.name, type).first->second; }

const Type& Types::basic(Number number, unsigned bits, unsigned width) {
    if (width == 1) return intern({basicName(number, bits, 1), Shape::Scalar, number, bits});
    return intern({basicName(number, bits, width), Shape::Vector, number, bits, {width, &basic(number, bits)}});
}

const Type& Types::matrix(unsigned columns, unsigned rows) {
    const Type& column = basic(Number::Float, 32, rows);
    return intern({fmt::format("mat{}x{}", columns, rows), Shape::Matrix, Number::Float, 32, {columns, &column}});
}

const Type& Types::array(const Type& element, unsigned length) {
    std::string name = element.name;
    name.insert(std::min(name.find('['), name.size()), fmt::format("[{}]", length));
    return intern({.name = name, .shape = Shape::Array, .parts = {length, &element}});
}

const Type& Types::structure(std::string name, std::vector<const Type*> members) {
    return intern({.name = std::move(name), .shape = Shape::Struct, .parts = std::move(members)});
}

std::string randomLiteral(const Type& type, Dice& dice) {
    const auto draw = [&](const Type& scalar) {
        const uint64_t power = uint64_t{1} << dice.below(scalar.bits);
        const uint64_t sign = uint64_t{1} << (scalar.bits - 1);
        const uint64_t small = dice.below(12);
        return static_cast<int64_t>(dice.oneOf<uint64_t>({0, 0, 1, 1, 2, ~uint64_t{0}, small, small, 0 - small, power,
                                                          power, power - 1, sign, sign - 1, dice.bits()}));
    };
    if (type.shape != Shape::Vector || dice.percent(50)) return composeLiteral(type, draw);
    const int64_t splat = draw(*type.parts[0]);
    return composeLiteral(type, [&](const Type&) { return splat; });
}

std::string literalOfOnes(const Type& type) {
    return composeLiteral(type, [](const Type&) { return 1; });
}

} // namespace muster::random
