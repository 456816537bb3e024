// Splits GLSL, HLSL or Slang text into tokens. It expands no macro and reads no include.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace muster {

struct SourceToken {
    enum class Kind : uint8_t {
        Word, ///< A name, a keyword or a number.
        Symbol,
        String,
        Comment,
    };
    Kind kind = Kind::Word;
    std::string_view text{}; ///< A view into the source. A symbol is one character.
    uint32_t line = 1;       ///< Where it starts.
    bool isInDirective = false;
};

/// Lines end at LF, CRLF or a lone CR.
std::vector<SourceToken> tokenizeSource(std::string_view text);

} // namespace muster
