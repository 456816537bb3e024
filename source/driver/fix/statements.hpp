// The statements of a GLSL, HLSL or Slang file, as far as placing a new one needs them.
//
// This is no parser of those languages: it follows brackets, semicolons and a few keywords, and macros or `#if` can
// mislead it. So nothing rests on it. Each edit that it suggests is compiled and verified.
#pragma once

#include "support/tokens.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace muster::driver {

struct Statement {
    enum class Kind : uint8_t {
        Simple,
        Block,
        Branch, ///< `if` or `switch`.
        Loop,
        Definition, ///< Any other head with a block: a function, a struct, or a macro that stands for a loop.
    };
    Kind kind = Kind::Simple;
    // Positions among the tokens.
    size_t first = 0;
    size_t last = 0;
    size_t lastOfHead = 0; ///< Of what comes before its body; `last` if it has none.
    std::optional<size_t> parent{};
    std::optional<size_t> lastChild{};
    size_t depth = 0;
};

/// The tokens must be without comments and directives. A statement comes before those within it.
std::vector<Statement> findStatements(std::span<const SourceToken> code);

} // namespace muster::driver
