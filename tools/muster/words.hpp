// Arguments that come as text, in a response file or the environment.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace muster::cli {

/// Splits at blanks, outside single or double quotes. A backslash escapes a blank, a quote or itself.
std::vector<std::string> splitWords(std::string_view text);

/// Replaces each @FILE by the words in that file.
std::vector<std::string> expandResponseFiles(std::vector<std::string> arguments);
/// The files that `expandResponseFiles` has read.
const std::vector<std::string>& responseFiles();

} // namespace muster::cli
