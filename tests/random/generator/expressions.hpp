#pragma once

#include "syntax.hpp"
#include "types.hpp"

#include <optional>

namespace muster::random {

constexpr unsigned inputsPerInvocation = 8;
/// lavapipe silently ends a shader's loops after 65,535 iterations in all.
constexpr unsigned maxIterations = 625;

struct Variable {
    std::string name{}; ///< Or any text that names its place: "tile[ID]".
    const Type* type = nullptr;
    bool writable = true;
};

/// What a function costs once its calls are inlined. Both are bounded, to keep the driver quick.
struct Cost {
    unsigned size = 0;
    unsigned iterations = 1; ///< Of its innermost loop, at worst.
};

struct Function {
    std::string name{};
    const Type* result = nullptr;       ///< Null for void.
    std::vector<Variable> parameters{}; ///< Writable ones are `out` or `inout`.
    Cost cost{};
    bool called = false;
};

/// What can be named at the current point of the shader, and the expressions that can be made of it.
struct Expressions {
    explicit Expressions(uint64_t seed) : dice(seed) {}

    Dice dice;
    Types types;
    std::vector<const Type*> palette; ///< The few types that this shader's variables have.
    std::vector<Variable> variables;
    std::vector<Function> functions;
    std::vector<Syntax> repeatable; ///< Earlier expressions, to give value numbering something to find.
    unsigned literalPercent = 0;
    unsigned inputPercent = 0;
    bool favoursGlobals = false; ///< Or else locals.
    unsigned features = 0;       ///< The `patterns::Needs` that the shader meets, whatever the type.
    Cost cost;                   ///< Of the current function so far.
    unsigned maxSize = 0;        ///< Calls that would take `cost` past this aren't made.
    unsigned repeats = 1;        ///< How often the enclosing loops run.

    Syntax value(const Type& type, unsigned depth);
    /// Part of a variable, reached through members, swizzles and indices that are in range.
    std::optional<Syntax> place(const Type& type, bool toWrite, unsigned depth);
    /// Nothing if there is no variable for one of its `out` parameters.
    std::optional<Syntax> call(Function& function, unsigned depth);
    bool canAfford(const Function& function) const;
    /// Fills in a pattern; patterns.hpp lists the placeholders.
    Syntax expand(std::string_view pattern, const Type& type, unsigned depth, unsigned wideLevels = 0);

private:
    Syntax compose(const Type& type, unsigned depth);
    Syntax leaf(const Type& type, unsigned depth);
    Syntax construct(const Type& type, unsigned depth);
    Syntax convert(const Type& type, unsigned depth);
    Syntax wide(const Type& type, unsigned depth, unsigned levels);
    void descend(Syntax& path, const Type& from, const Type& to, bool toWrite, unsigned depth);
    const Type& anyNumber(unsigned width);

    size_t callsMade = 0;
};

} // namespace muster::random
