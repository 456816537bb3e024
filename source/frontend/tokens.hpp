// Just enough of the syntax that Slang, HLSL and GLSL share to find functions and their parameters.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::frontend {

using Tokens = std::span<const std::string_view>;

/// Words, numbers, strings, `::` and single marks, as views into the text. A directive is one token.
std::vector<std::string_view> tokenize(std::string_view text);

bool isWord(std::string_view token);
inline bool isDirective(std::string_view token) { return token.size() > 1 && token[0] == '#'; }
bool isOneOf(std::string_view token, std::initializer_list<std::string_view> choices);
bool holdsToken(Tokens tokens, std::string_view wanted);
/// The index of the first `wanted` outside any brackets, or the size.
size_t findOutside(Tokens tokens, std::initializer_list<std::string_view> wanted);
/// From the `{` that starts `tokens` to its `}`, or to the end if that is missing.
Tokens bracedBlock(Tokens tokens);
/// With a space only where the text has a gap, so that `>>` and `+=` stay whole.
std::string spell(Tokens tokens);

struct SourceParameter {
    std::string_view name;
    std::string_view direction; ///< "in", "out" or "inout".
    Tokens type;                ///< What stands between the direction and the name.
    Tokens arraySizes;          ///< What follows the name, with its brackets.
};

struct SourceFunction {
    Tokens attributes;
    Tokens head; ///< From after the attributes to the end of the parameters.
    size_t open; ///< The index of the head's `(`.
    Tokens body; ///< With its braces.

    /// False for generics, operators, constructors and accessors.
    bool isPlain() const { return open > 1 && isWord(name()) && !holdsToken(head.first(open), "operator"); }
    const std::string_view& name() const { return head[open - 1]; }
    Tokens parameterList() const { return head.subspan(open); }
    std::vector<SourceParameter> parameters() const;
};

/// Those with a body, also in namespaces and structs. The tokens must be preprocessed.
std::vector<SourceFunction> findFunctions(Tokens tokens);

} // namespace muster::frontend
