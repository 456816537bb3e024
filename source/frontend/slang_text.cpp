#include "frontend/slang_text.hpp"

#include <algorithm>
#include <cctype>

namespace muster::frontend {
namespace {

bool isWordLetter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || (letter & 0x80) != 0;
}

/// Past the first `end` from `at` on that no backslash escapes.
size_t skipEscaped(std::string_view text, size_t at, char end) {
    for (; at < text.size() && text[at] != end; ++at)
        if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
    return std::min(at + 1, text.size());
}

size_t endOfBraces(Tokens tokens, size_t open) {
    size_t at = open;
    for (int depth = 0; at + 1 < tokens.size(); ++at) {
        depth += tokens[at] == "{" ? 1 : tokens[at] == "}" ? -1 : 0;
        if (depth == 0) break;
    }
    return at;
}

} // namespace

std::vector<std::string_view> tokenizeSlang(std::string_view text) {
    std::vector<std::string_view> tokens;
    for (size_t at = 0, end = 0; at < text.size(); at = end) {
        const std::string_view rest = text.substr(at);
        end = at + (rest.starts_with("::") ? 2 : 1);
        if (rest.starts_with("//")) {
            end = skipEscaped(text, at, '\n');
        } else if (rest.starts_with("/*")) {
            end = std::min(text.find("*/", at + 2), text.size() - 2) + 2;
        } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
            if (rest[0] == '#' || rest[0] == '"') end = skipEscaped(text, end, rest[0] == '#' ? '\n' : '"');
            while (isWordLetter(rest[0]) && end < text.size() && isWordLetter(text[end])) ++end;
            tokens.push_back(text.substr(at, end - at));
        }
    }
    return tokens;
}

bool isOneOf(std::string_view token, std::initializer_list<std::string_view> choices) {
    return std::find(choices.begin(), choices.end(), token) != choices.end();
}

size_t findOutside(Tokens tokens, std::initializer_list<std::string_view> wanted) {
    int depth = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (depth == 0 && isOneOf(tokens[i], wanted)) return i;
        if (isOneOf(tokens[i], {"(", "[", "{", "<"})) ++depth;
        if (isOneOf(tokens[i], {")", "]", "}", ">"})) --depth;
    }
    return tokens.size();
}

std::vector<SlangFunction> findSlangFunctions(Tokens tokens) {
    std::vector<SlangFunction> functions;
    size_t start = 0; // Of the declaration at hand.
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == "[" && at == start) {
            at += findOutside(tokens.subspan(at + 1), {"]"}) + 1;
        } else if (tokens[at] == "{" && at > start && tokens[at - 1] == ")") {
            const Tokens head = tokens.subspan(start, at - start);
            const size_t open = findOutside(head, {"("});
            const Tokens body = tokens.subspan(at, endOfBraces(tokens, at) + 1 - at);
            if (open > 1 && open + 1 < head.size() && isWordLetter(head[open - 1][0]))
                functions.push_back({head, open, body});
            at += body.size() - 1;
        } else if (!isOneOf(tokens[at], {";", "{", "}"}) && !tokens[at].starts_with('#')) {
            continue;
        }
        start = at + 1;
    }
    return functions;
}

} // namespace muster::frontend
