#include "support/text.hpp"
#include "tools/muster/command.hpp"
#include "tools/muster/spellings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace muster::cli {
namespace {

void printFlag(const Flag& flag) {
    constexpr size_t helpColumn = 32;
    constexpr size_t width = 110;
    std::string line = fmt::format("  {} {}", fmt::join(split(flag.names, ','), ", "), flag.value);
    for (const std::string_view word : split(flag.help, ' ')) {
        if (line.size() + word.size() >= width) fmt::print("{}\n", std::exchange(line, ""));
        line = fmt::format("{:{}} {}", line, helpColumn, word);
    }
    fmt::print("{}\n", line);
}

void printHelp(const Command& command) {
    fmt::print("{}\n\nUsage: muster {} [FLAG...] {}\n  {}\n\nFlags:\n", command.summary, command.name,
               command.operands.value, command.operands.help);
    printFlag({"-h,--help", "", "Print this help", {}});
    for (const Flag& flag : command.flags)
        if (!flag.help.empty()) printFlag(flag);
    fmt::print("\n{}", otherSpellingsHelp(command));
    if (!command.examples.empty()) fmt::print("Examples:\n");
    for (const std::string_view example : split(trim(command.examples), '\n')) fmt::print("  {}\n", example);
}

} // namespace

bool parseArguments(const Command& command, const std::vector<std::string>& arguments) {
    // `respell` has refused what it doesn't know, and has given each value a word of its own.
    const std::vector<std::string> words = respell(command, arguments);
    auto word = words.begin();
    for (; word != words.end() && *word != "--"; ++word) {
        const auto flag = std::ranges::find_if(
            command.flags, [&](const Flag& each) { return std::ranges::count(split(each.names, ','), *word) > 0; });
        if (flag == command.flags.end()) {
            printHelp(command);
            return false;
        }
        flag->set(flag->value.empty() ? "" : *++word);
    }
    if (word != words.end()) std::for_each(word + 1, words.end(), std::ref(command.operands.set));
    return true;
}

} // namespace muster::cli
