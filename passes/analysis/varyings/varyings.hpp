// The values that an entry point takes from the stage before it, or gives to the one after, cut into scalars and
// vectors. Stages of different modules are compared by *words*: a location has four, each for one component of up to
// 32 bits.
//
//     layout(location = 2) out Surface { vec2 uv; mat2 turn; };
//
//     piece     path    words
//     uv        0       8 9
//     turn[0]   1 0     12 13
//     turn[1]   1 1     16 17
#pragma once

#include "passes/analysis/interface/interface.hpp"

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muster::analysis {

struct VaryingWord {
    bool isPerPatch = false; ///< A patch's values have locations of their own.
    uint32_t number = 0;

    uint32_t location() const { return number / 4; }
    uint32_t component() const { return number % 4; }
    auto operator<=>(const VaryingWord&) const = default;
};

struct VaryingPiece {
    Id variable = Id::None;
    Id type = Id::None;           ///< A scalar or a vector.
    std::vector<uint32_t> path{}; ///< Within one vertex's or primitive's value.
    std::string name{};           ///< Of the variable or struct member that it belongs to.
    Id declared = Id::None;       ///< The type of that.
    bool isFirstOfDeclared = true;
    bool isPerPrimitive = false;
    VaryingWord first{};
    uint32_t wordsPerComponent = 1;
    uint32_t components = 1;

    VaryingWord word(uint32_t index) const { return {first.isPerPatch, first.number + index}; }
    uint32_t wordCount() const { return components * wordsPerComponent; }
};

/// An instruction that takes a pointer into a varying, and is no access chain.
struct VaryingAccess {
    Id inst = Id::None;
    Id variable = Id::None;
    std::span<const VaryingPiece> pieces{}; ///< All that it may touch.
    std::optional<uint32_t> component{};    ///< If it touches just this one of its one piece.
    /// If it touches all of that, in one vertex: how many steps of the pieces' paths its pointer has taken.
    std::optional<size_t> depth{};

    std::vector<VaryingWord> words() const;
};

class Varyings {
public:
    /// `role` is `Input` or `Output`. Built-ins are left out.
    Varyings(const Module& source, Id entryPoint, VariableRole role);
    Varyings(const Varyings&) = delete;
    Varyings& operator=(const Varyings&) = delete;

    /// False if a specialization constant decides where something lies, or there is more than any device has room
    /// for. Both lists are empty then.
    bool isKnown = true;
    std::vector<VaryingPiece> pieces; ///< Those of one variable stand together.
    std::vector<VaryingAccess> accesses;

    std::span<const VaryingPiece> piecesOf(Id variable) const;

private:
    void cut(const InterfaceVariable& variable, Id type);
    VaryingAccess describeAccess(Id inst, Id variable, std::span<const Id> indices) const;

    const Module& module;
    IdSet hasVertexIndex;
};

} // namespace muster::analysis
