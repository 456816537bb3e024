// Finds functions in Slang text, as written: macros aren't expanded.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace muster::frontend {

using Tokens = std::span<const std::string_view>;

/// Words, strings, `::` and single marks, as views into the text. A preprocessor line is one token.
std::vector<std::string_view> tokenizeSlang(std::string_view text);

bool isOneOf(std::string_view token, std::initializer_list<std::string_view> choices);
/// The index of the first `wanted` outside any brackets, or the size.
size_t findOutside(Tokens tokens, std::initializer_list<std::string_view> wanted);

struct SlangFunction {
    Tokens head; ///< From after its attributes to the end of its parameters.
    size_t open; ///< The index of the head's `(`.
    Tokens body; ///< With its braces.

    std::string_view name() const { return head[open - 1]; }
    Tokens parameters() const { return head.subspan(open + 1, head.size() - open - 2); }
};

/// Those with a body, also in namespaces and structs.
std::vector<SlangFunction> findSlangFunctions(Tokens tokens);

} // namespace muster::frontend
