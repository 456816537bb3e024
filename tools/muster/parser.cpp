// The only file that includes CLI11, which is slow to compile.
#include "support/text.hpp"
#include "tools/muster/command.hpp"
#include "tools/muster/spellings.hpp"

#define CLI11_HAS_FILESYSTEM 0
#define CLI11_DISABLE_EXTRA_VALIDATORS 1
#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace muster::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Flag& flag) {
    if (flag.value.empty()) return app.add_flag_callback(flag.names, [&flag] { flag.set(""); }, flag.help);
    const auto setEach = [&flag](const CLI::results_t& values) {
        for (const std::string& value : values) flag.set(value);
        return true;
    };
    return app.add_option(flag.names, setEach, flag.help)->type_name(flag.value)->take_all();
}

void printHelp(const CLI::App& app, const Command& command) {
    fmt::print("{}\n{}", app.help(), otherSpellingsHelp(command));
    if (!command.examples.empty()) fmt::print("Examples:\n");
    for (const std::string_view example : split(trim(command.examples), '\n')) fmt::print("  {}\n", example);
}

} // namespace

bool parseArguments(const Command& command, const std::vector<std::string>& arguments) {
    std::vector<std::string> words = respell(command, arguments);
    // CLI11 would take "[a,b].comp" for a list, and its time grows faster than the number of operands.
    const auto separator = std::find(words.begin(), words.end(), "--");
    const std::vector<std::string> operands(separator + (separator != words.end()), words.end());
    words.erase(separator, words.end());

    CLI::App app(command.summary, "muster " + command.name);
    app.usage(fmt::format("Usage: muster {} [FLAG...] {}\n  {}", command.name, command.operands.value,
                          command.operands.help));
    app.get_formatter()->column_width(34);
    for (const Flag& flag : command.flags)
        declare(app, flag)->trigger_on_parse()->group(flag.help.empty() ? "" : "Flags");
    app.get_help_ptr()->group("Flags");
    try {
        std::reverse(words.begin(), words.end());
        app.parse(words);
    } catch (const CLI::CallForHelp&) {
        printHelp(app, command);
        return false;
    } catch (const CLI::ParseError& error) {
        refuseUsage(error.what(), fmt::format("see 'muster {} --help'", command.name));
    }
    for (const std::string& operand : operands) command.operands.set(operand);
    return true;
}

} // namespace muster::cli
