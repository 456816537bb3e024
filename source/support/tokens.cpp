#include "support/tokens.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace muster {
namespace {

bool isWordCharacter(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0;
}

/// 0 if the text doesn't start with a line break.
size_t lineBreakLength(std::string_view text) {
    return text.starts_with("\r\n") ? 2 : text.starts_with('\n') || text.starts_with('\r') ? 1 : 0;
}

/// Up to the first line break or `closer` that no backslash escapes.
size_t lengthWithinLine(std::string_view text, char closer) {
    size_t length = 1;
    for (; length < text.size() && lineBreakLength(text.substr(length)) == 0; ++length) {
        if (text[length] == closer) return length + 1;
        if (text[length] != '\\') continue;
        const size_t continuation = lineBreakLength(text.substr(length + 1));
        length += continuation != 0 ? continuation : closer == '"' ? 1 : 0;
    }
    return std::min(length, text.size());
}

SourceToken firstToken(std::string_view text) {
    using enum SourceToken::Kind;
    if (text.starts_with("//")) return {Comment, text.substr(0, lengthWithinLine(text, '\n'))};
    if (text.starts_with("/*")) return {Comment, text.substr(0, std::min(text.find("*/", 2), text.size()) + 2)};
    if (text.starts_with('"')) return {String, text.substr(0, lengthWithinLine(text, '"'))};
    if (!isWordCharacter(text[0])) return {Symbol, text.substr(0, 1)};
    return {Word, {text.begin(), std::find_if_not(text.begin(), text.end(), isWordCharacter)}};
}

} // namespace

std::vector<SourceToken> tokenizeSource(std::string_view text) {
    std::vector<SourceToken> tokens;
    uint32_t line = 1;
    bool isInDirective = false;
    while (!text.empty()) {
        size_t length = 1;
        if (const size_t lineBreak = lineBreakLength(text)) {
            length = lineBreak;
            isInDirective = false;
        } else if (text[0] == '\\') {
            length += lineBreakLength(text.substr(1));
        } else if (std::string_view(" \t\f\v").find(text[0]) == std::string_view::npos) {
            SourceToken& token = tokens.emplace_back(firstToken(text));
            isInDirective |= token.text == "#";
            token.line = line;
            token.isInDirective = isInDirective;
            length = token.text.size();
        }
        line += countLineBreaks(text.substr(0, length));
        text.remove_prefix(length);
    }
    return tokens;
}

} // namespace muster
