#include "frontend/stubs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <vector>

namespace muster::frontend {
namespace {

/// Views into the text.
using Tokens = std::span<const std::string_view>;

bool isWordLetter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || (letter & 0x80) != 0;
}

/// Past the first `end` from `at` on that no backslash escapes.
size_t skipEscaped(std::string_view text, size_t at, char end) {
    for (; at < text.size() && text[at] != end; ++at)
        if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
    return std::min(at + 1, text.size());
}

/// Words, strings, `::` and single marks. A preprocessor line is one token.
std::vector<std::string_view> tokenize(std::string_view text) {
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

/// With a space only where the text has a gap, so that `>>` and `1.5` stay whole.
std::string spell(Tokens tokens) {
    std::string text;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (i > 0 && tokens[i - 1].data() + tokens[i - 1].size() != tokens[i].data()) text += ' ';
        text += tokens[i];
    }
    return text;
}

/// The index of the first `wanted` outside any brackets, or the size.
size_t findOutside(Tokens tokens, std::initializer_list<std::string_view> wanted) {
    int depth = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (depth == 0 && isOneOf(tokens[i], wanted)) return i;
        if (isOneOf(tokens[i], {"(", "[", "{", "<"})) ++depth;
        if (isOneOf(tokens[i], {")", "]", "}", ">"})) --depth;
    }
    return tokens.size();
}

struct Wrapper {
    std::string copiesIn;
    std::string copiesOut;
    std::vector<std::string> arguments;

    void addParameter(Tokens parameter) {
        parameter = parameter.first(findOutside(parameter, {"=", ":"}));
        size_t nameAt = findOutside(parameter, {"["});
        if (!parameter.empty() && parameter.back() != "]") nameAt = parameter.size();
        if (nameAt < 2) return;
        const std::string_view name = parameter[--nameAt];
        const auto has = [&](std::string_view word) {
            return std::find(parameter.begin(), parameter.end(), word) != parameter.end();
        };
        if (!has("out") && !has("inout")) {
            arguments.push_back(fmt::format("muster::stubArgument({})", name));
            return;
        }
        const std::string copy = arguments.emplace_back(fmt::format("muster_{}", name));
        copiesOut += fmt::format("{} = {}; ", name, copy);
        if (has("in") || has("inout")) {
            copiesIn += fmt::format("var {} = {}; ", copy, name);
        } else {
            const auto type = std::find(parameter.begin(), parameter.end(), "out") + 1;
            copiesIn += fmt::format("{} {}{}; ", spell({type, parameter.begin() + static_cast<std::ptrdiff_t>(nameAt)}),
                                    copy, spell(parameter.subspan(nameAt + 1)));
        }
    }
};

/// `head` is a function's declaration without its attributes, and `open` the index of its `(`.
std::string wrapperFor(Tokens head, size_t open) {
    Wrapper wrapper;
    for (Tokens rest = head.subspan(open + 1, head.size() - open - 2); !rest.empty();) {
        const size_t comma = findOutside(rest, {","});
        wrapper.addParameter(rest.first(comma));
        rest = rest.subspan(std::min(comma + 1, rest.size()));
    }
    std::string arguments;
    for (const std::string& argument : wrapper.arguments) arguments += (arguments.empty() ? "" : ", ") + argument;
    const std::string epilogue = wrapper.copiesOut.empty() ? "" : "defer { " + wrapper.copiesOut + "} ";
    return fmt::format(" [__unsafeForceInlineEarly] {} {{ {}{}return muster_stub_{}({}); }}", spell(head),
                       wrapper.copiesIn, epilogue, head[open - 1], arguments);
}

bool callsImported(Tokens body) {
    constexpr std::string_view call[] = {"imported", "(", ")"};
    for (size_t i = 1; i + std::size(call) <= body.size(); ++i) {
        const bool isQualified = isOneOf(body[i - 1], {"::", "."});
        if (std::equal(std::begin(call), std::end(call), &body[i]) && isQualified && i > 1 && body[i - 2] == "muster")
            return true;
    }
    return false;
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

std::string wrapSlangStubs(std::string text) {
    if (text.find("imported") == std::string::npos || text.find("muster") == std::string::npos) return text;
    const std::vector<std::string_view> all = tokenize(text);
    const Tokens tokens = all;
    std::string wrapped;
    const char* copied = text.data();
    const auto insert = [&](const char* position, const std::string& addition) {
        wrapped.append(copied, position).append(addition);
        copied = position;
    };
    size_t start = 0; // Of the declaration at hand.
    for (size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == "[" && at == start)
            at += findOutside(tokens.subspan(at + 1), {"]"}) + 1;
        else if (tokens[at] == "{" && at > start && tokens[at - 1] == ")") {
            const Tokens head = tokens.subspan(start, at - start);
            const size_t open = findOutside(head, {"("});
            const size_t end = endOfBraces(tokens, at);
            const bool isPlainFunction = open > 1 && open + 1 < head.size() && isWordLetter(head[open - 1][0]);
            if (isPlainFunction && callsImported(tokens.subspan(at, end - at))) {
                insert(head[open - 1].data(), "muster_stub_");
                insert(tokens[end].data() + tokens[end].size(), wrapperFor(head, open));
            }
            at = end;
        } else if (!isOneOf(tokens[at], {";", "{", "}"}) && !tokens[at].starts_with('#')) {
            continue;
        }
        start = at + 1;
    }
    return wrapped.append(copied, text.data() + text.size() - copied);
}

} // namespace muster::frontend
