#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::random {

/// Source text as a tree. Whatever keeps a program defined (a mask, a loop's bound) stands in a node's own text, so
/// a child may give way to any other of its kind.
struct Syntax {
    std::string kind{};     ///< A type's name or "statement"; empty if the node must stay.
    std::string simplest{}; ///< What may stand in its place.
    std::string text{};     ///< With an '@' for each child.
    std::vector<Syntax> children{};

    Syntax& operator<<(std::string_view more);
    Syntax& operator<<(Syntax child);
    static Syntax statement() { return {.kind = "statement"}; }
};

/// The text, indented by its braces.
std::string print(const Syntax& syntax);

/// Makes `syntax` smaller for as long as `stillFails` holds for its text.
void shrink(Syntax& syntax, const std::function<bool(const std::string& text)>& stillFails);

} // namespace muster::random
