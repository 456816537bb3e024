#pragma once

#include "tools/fuzz/dice.hpp"

#include <map>
#include <string>
#include <vector>

namespace muster::random {

enum class Number : uint8_t { Bool, Signed, Unsigned, Float };
enum class Shape : uint8_t { Scalar, Vector, Matrix, Array, Struct };

/// Every float that a shader stores or passes is a whole number no larger than this, so that arithmetic is exact.
constexpr int floatBound = 16;

struct Type {
    std::string name{};
    Shape shape = Shape::Scalar;
    Number number = Number::Bool; ///< Of a scalar, vector or matrix.
    unsigned bits = 32;
    std::vector<const Type*> parts{}; ///< Its components, columns, elements or members.

    bool isBasic() const { return shape == Shape::Scalar || shape == Shape::Vector; }
    bool isInteger() const { return isBasic() && (number == Number::Signed || number == Number::Unsigned); }
    unsigned width() const { return shape == Shape::Scalar ? 1 : static_cast<unsigned>(parts.size()); }
    /// The text that selects a part: ".y", "[2]", ".m0".
    std::string selector(unsigned part) const;
    /// The text that selects each scalar in it, with the scalar's type.
    std::vector<std::pair<std::string, const Type*>> leaves() const;
};

/// Each type exists once, so types are compared by address.
class Types {
public:
    const Type& basic(Number number, unsigned bits, unsigned width = 1);
    const Type& boolean(unsigned width = 1) { return basic(Number::Bool, 32, width); }
    const Type& word() { return basic(Number::Unsigned, 32); }
    const Type& resized(const Type& type, unsigned width) { return basic(type.number, type.bits, width); }
    const Type& matrix(unsigned columns, unsigned rows);
    const Type& array(const Type& element, unsigned length);
    const Type& structure(std::string name, std::vector<const Type*> members);

private:
    const Type& intern(const Type& type);
    std::map<std::string, Type> byName;
};

/// A constant that favours the values at which rules and overflows happen.
std::string randomLiteral(const Type& type, Dice& dice);
std::string literalOfOnes(const Type& type);

} // namespace muster::random
