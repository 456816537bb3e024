#include "frontend/newer_extensions.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string_view>

namespace muster::frontend {

std::string hideNewerExtensions(std::string text) {
    const std::initializer_list<std::string_view> names = {
#include "newer_extensions.inc"
    };
    const std::string_view all = text;
    if (std::ranges::none_of(names, [&](std::string_view name) { return all.find(name) != std::string_view::npos; }))
        return text;

    // Whole words are renamed, and comments left as they are, since -g embeds them.
    const auto isWordPart = [](char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; };
    std::string renamed;
    for (std::string_view rest = all; !rest.empty();) {
        const size_t length = rest.starts_with("//") ? rest.find('\n')
                              : rest.starts_with("/*")
                                  ? rest.find("*/", 2)
                                  : static_cast<size_t>(std::ranges::find_if_not(rest, isWordPart) - rest.begin());
        const std::string_view piece = rest.substr(0, std::max<size_t>(length, 1));
        renamed += piece;
        if (std::ranges::find(names, piece) != names.end()) renamed += "_without_newer_SPIRV_Headers";
        rest.remove_prefix(piece.size());
    }
    return renamed;
}

} // namespace muster::frontend
