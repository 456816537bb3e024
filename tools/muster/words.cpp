#include "tools/muster/words.hpp"

#include "support/files.hpp"
#include "support/text.hpp"
#include "tools/muster/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace muster::cli {
namespace {

std::vector<std::string> responseFilesRead;

} // namespace

std::vector<std::string> splitWords(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    std::vector<std::string> words;
    bool inWord = false;
    char quote = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (!quote && blanks.find(c) != std::string_view::npos) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true)) words.emplace_back();
        if (c == '\\' && quote != '\'' && text.substr(at + 1, 1).find_first_of(" \"'\\") == 0)
            words.back() += text[++at];
        else if (quote ? c == quote : c == '"' || c == '\'')
            quote = quote ? '\0' : c;
        else
            words.back() += c;
    }
    if (quote)
        refuseUsage(fmt::format("a {} is never closed in: {}", quote, words.back().substr(0, 80)),
                    "close it, or escape it with a backslash");
    return words;
}

std::vector<std::string> expandResponseFiles(std::vector<std::string> arguments) {
    constexpr size_t mostFiles = 1000;
    std::vector<std::string> expanded;
    bool flagsHaveEnded = false;
    std::reverse(arguments.begin(), arguments.end());
    while (!arguments.empty()) {
        std::string word = std::move(arguments.back());
        arguments.pop_back();
        if (word.size() < 2 || word[0] != '@' || flagsHaveEnded) {
            flagsHaveEnded |= word == "--";
            expanded.push_back(std::move(word));
            continue;
        }
        if (responseFilesRead.size() == mostFiles)
            refuseUsage(fmt::format("response files go on without end at '{}'", word), "don't let one name itself");
        const std::string& path = responseFilesRead.emplace_back(word.substr(1));
        const auto words = splitWords(asUtf8(readFile(path), path));
        arguments.insert(arguments.end(), words.rbegin(), words.rend());
    }
    return expanded;
}

const std::vector<std::string>& responseFiles() { return responseFilesRead; }

} // namespace muster::cli
