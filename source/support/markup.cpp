#include "support/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace muster {
namespace {

/// The length of the UTF-8 character that starts the text, or 0 if it is none that XML allows.
size_t xmlCharacterLength(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    if (lead < 0x80) return lead >= ' ';
    const size_t length = std::countl_one(lead);
    if (length < 2 || length > std::min<size_t>(4, text.size())) return 0;
    uint32_t code = lead & 0x7f >> length;
    for (const char byte : text.substr(1, length - 1)) {
        if ((byte & 0xc0) != 0x80) return 0;
        code = code << 6 | (byte & 0x3f);
    }
    constexpr uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool excluded = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code >= least[length] && !excluded ? length : 0;
}

} // namespace

std::string escapeMarkup(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const size_t length = xmlCharacterLength(text);
        if (std::string_view("<>&\"\t\n\r").find(text[0]) != text.npos)
            escaped += fmt::format("&#{};", int{text[0]});
        else
            escaped += length ? text.substr(0, length) : "\xef\xbf\xbd";
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return escaped;
}

} // namespace muster
