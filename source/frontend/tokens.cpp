#include "frontend/tokens.hpp"

#include <algorithm>
#include <cctype>

namespace muster::frontend {
namespace {

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

bool isWordLetter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || (letter & 0x80) != 0;
}

/// At the first of `ends` from `at` on that no backslash escapes.
size_t findUnescaped(std::string_view text, size_t at, std::string_view ends) {
    for (; at < text.size() && ends.find(text[at]) == std::string_view::npos; ++at)
        if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
    return std::min(at, text.size());
}

size_t pastDelimiter(std::string_view text, size_t at, std::string_view delimiter) {
    const size_t found = text.find(delimiter, at);
    return found == std::string_view::npos ? text.size() : found + delimiter.size();
}

/// The end of the token or comment that starts at `at`.
size_t endOfToken(std::string_view text, size_t at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) return findUnescaped(text, at, "\n");
    if (rest.starts_with("/*")) return pastDelimiter(text, at + 2, "*/");
    if (rest.starts_with("\\\n") || rest.starts_with("::")) return at + 2;
    if (rest.starts_with("\\\r\n")) return at + 3;
    if (const size_t open = rest.substr(0, 20).find('('); rest.starts_with("R\"") && open != std::string_view::npos)
        return pastDelimiter(text, at + open, ")" + std::string(rest.substr(2, open - 2)) + "\"");
    if (rest[0] == '"' || rest[0] == '\'') {
        // Text that the preprocessor skips may hold a lone quote.
        const size_t end = findUnescaped(text, at + 1, rest[0] == '"' ? "\"\n" : "'\n");
        return end < text.size() && text[end] == rest[0] ? end + 1 : at + 1;
    }
    size_t end = at + 1;
    if (isWordLetter(rest[0]))
        while (end < text.size() && (isWordLetter(text[end]) || (isDigit(rest[0]) && text[end] == '.'))) ++end;
    return end;
}

SourceParameter readParameter(Tokens tokens) {
    while (tokens.size() > 1 && tokens[0] == "[")
        tokens = tokens.subspan(std::min(findOutside(tokens.subspan(1), {"]"}) + 2, tokens.size() - 1));
    const bool isOut = holdsToken(tokens, "out");
    const bool isBoth =
        holdsToken(tokens, "inout") || holdsToken(tokens, "__ref") || (isOut && holdsToken(tokens, "in"));
    const Tokens declarator = tokens.first(std::max<size_t>(findOutside(tokens, {"=", ":"}), 1));
    const size_t nameAt =
        std::max<size_t>(declarator.back() == "]" ? findOutside(declarator, {"["}) : declarator.size(), 1) - 1;
    Tokens type = declarator.first(nameAt);
    for (size_t at = 0; (at = findOutside(type, {"in", "out", "inout"})) < type.size();) type = type.subspan(at + 1);
    return {declarator[nameAt], isBoth ? "inout" : isOut ? "out" : "in", type, declarator.subspan(nameAt + 1)};
}

/// Where the parameters start in what stands before a `{`; the size if that is not the head of a function.
size_t findParameterList(Tokens declaration) {
    const auto sign = std::find(declaration.begin(), declaration.end(), "operator"); // Its `<` is no bracket.
    if (sign != declaration.end())
        return static_cast<size_t>(std::find(sign, declaration.end(), "(") - declaration.begin());
    const size_t open = findOutside(declaration, {"(", ":", "="});
    const bool fits =
        open > 0 && open < declaration.size() && declaration[open] == "(" && declaration[open - 1] != "layout";
    return fits ? open : declaration.size();
}

} // namespace

std::vector<std::string_view> tokenize(std::string_view text) {
    std::vector<std::string_view> tokens;
    bool startsLine = true;
    for (size_t at = 0, end = 0; at < text.size(); at = end) {
        end = endOfToken(text, at);
        if (text[at] == '#' && startsLine)
            while (end < text.size() && text[end] != '\n') end = endOfToken(text, end);
        const std::string_view token = text.substr(at, end - at);
        const bool isBlank = std::isspace(static_cast<unsigned char>(token[0])) != 0 || token.starts_with("//") ||
                             token.starts_with("/*") || token.ends_with('\n');
        if (!isBlank || isDirective(token)) tokens.push_back(token);
        startsLine = token == "\n" || (startsLine && isBlank);
    }
    return tokens;
}

bool isWord(std::string_view token) { return !token.empty() && isWordLetter(token[0]) && !isDigit(token[0]); }

bool isOneOf(std::string_view token, std::initializer_list<std::string_view> choices) {
    return std::find(choices.begin(), choices.end(), token) != choices.end();
}

bool holdsToken(Tokens tokens, std::string_view wanted) {
    return std::find(tokens.begin(), tokens.end(), wanted) != tokens.end();
}

size_t findOutside(Tokens tokens, std::initializer_list<std::string_view> wanted) {
    int depth = 0;
    int angles = 0; // Within other brackets they may be comparisons, and can't matter.
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (depth == 0 && angles == 0 && isOneOf(tokens[i], wanted)) return i;
        if (isOneOf(tokens[i], {"(", "[", "{"})) ++depth;
        if (isOneOf(tokens[i], {")", "]", "}"})) --depth;
        if (depth == 0 && tokens[i] == "<") ++angles;
        if (depth == 0 && tokens[i] == ">" && angles > 0) --angles;
    }
    return tokens.size();
}

Tokens bracedBlock(Tokens tokens) {
    int depth = 0;
    for (size_t at = 0; at < tokens.size(); ++at) {
        depth += tokens[at] == "{" ? 1 : tokens[at] == "}" ? -1 : 0;
        if (depth == 0) return tokens.first(at + 1);
    }
    return tokens;
}

std::string spell(Tokens tokens) {
    std::string text;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (i > 0 && tokens[i - 1].data() + tokens[i - 1].size() != tokens[i].data()) text += ' ';
        text += tokens[i];
    }
    return text;
}

std::vector<SourceParameter> SourceFunction::parameters() const {
    std::vector<SourceParameter> found;
    for (Tokens rest = head.subspan(open + 1, head.size() - open - 2); !rest.empty();) {
        const size_t comma = findOutside(rest, {","});
        if (comma > 1 || (comma == 1 && rest[0] != "void")) found.push_back(readParameter(rest.first(comma)));
        rest = rest.subspan(std::min(comma + 1, rest.size()));
    }
    return found;
}

std::vector<SourceFunction> findFunctions(Tokens tokens) {
    std::vector<SourceFunction> functions;
    size_t start = 0;     // Of the declaration at hand,
    size_t headStart = 0; // and of what follows its attributes.
    int parentheses = 0;
    for (size_t at = 0; at < tokens.size(); ++at) {
        parentheses += tokens[at] == "(" ? 1 : tokens[at] == ")" ? -1 : 0;
        if (tokens[at] == "[" && at == headStart) {
            at += findOutside(tokens.subspan(at + 1), {"]"}) + 1;
            headStart = at + 1;
        } else if (parentheses == 0 && isOneOf(tokens[at], {";", "{", "}"})) {
            const Tokens declaration = tokens.subspan(headStart, at - headStart);
            const size_t open = tokens[at] == "{" ? findParameterList(declaration) : declaration.size();
            const size_t close =
                open < declaration.size() ? open + 1 + findOutside(declaration.subspan(open + 1), {")"}) : open;
            if (close < declaration.size()) {
                const Tokens body = bracedBlock(tokens.subspan(at));
                functions.push_back(
                    {tokens.subspan(start, headStart - start), declaration.first(close + 1), open, body});
                at += body.size() - 1;
            }
            start = headStart = at + 1;
        }
    }
    return functions;
}

} // namespace muster::frontend
