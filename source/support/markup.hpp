#pragma once

#include <string>
#include <string_view>

namespace muster {

/// Any bytes as the text of an XML or HTML element, or of an attribute in double quotes.
std::string escapeMarkup(std::string_view text);

} // namespace muster
