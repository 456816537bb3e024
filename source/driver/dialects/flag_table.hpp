// A dialect is another tool's command line, read by one table in which each flag is honoured or refused by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::driver {

/// One use of a flag on a command line.
class FlagUse {
public:
    FlagUse(std::span<const std::string> fromFlag, size_t nameLength);

    /// As typed, without an attached value: "-D" for "-DN=1", and "-std=" for "-std=450".
    std::string_view name() const { return std::string_view(line[0]).substr(0, nameSize); }
    /// What follows the name within the same word.
    std::string attached() const { return line[0].substr(nameSize); }
    /// The attached text if there is any, or else the next word.
    std::string value();

    /// Takes the next word. Refuses the command line if it has none.
    const std::string& take();
    /// The words that have not been taken.
    std::span<const std::string> rest() const { return line.subspan(taken); }
    /// The flag and the words that have been taken.
    std::span<const std::string> words() const { return line.first(taken); }

    [[noreturn]] void refuseValue(std::string_view given, std::string_view wanted) const;
    /// The position of `given` among the choices, which are separated by blanks. Refuses any other value.
    size_t choice(std::string_view given, std::string_view choices) const;
    uint32_t number(std::string_view given) const;

private:
    std::span<const std::string> line;
    size_t nameSize;
    size_t taken = 1;
};

struct ToolFlag {
    /// Synonyms, separated by blanks. A name that ends in '=' or '*' has more text in the same word. A word that is
    /// exactly a name belongs to that name; any other belongs to the longest name that starts it.
    std::string_view names;
    std::function<void(FlagUse&)> honour{}; ///< Empty for a flag that is refused.
    std::string_view reason{};              ///< Completes "'FLAG' is not supported: ".
    std::string_view fix{};
};

inline ToolFlag refused(std::string_view names, std::string_view reason, std::string_view fix) {
    return {.names = names, .reason = reason, .fix = fix};
}

/// The handler of a flag that asks for what muster does anyway.
inline void isImplied(FlagUse& /*use*/) {}

struct FlagTable {
    std::string_view tool; ///< As in "muster glslc".
    std::vector<ToolFlag> flags;
    std::function<void(const std::string&)> operand; ///< Gets each word that is no flag, and "-".
    bool longFlagsIgnoreCase = false;                ///< For those that start with "--".

    /// Calls the handlers in the order of the words. Throws `Refusal` for a flag that is refused or unknown.
    void read(std::span<const std::string> words) const;
    /// The text for --help: the usage line, and the flags that are honoured and refused.
    std::string help(std::string_view usage) const;
};

[[noreturn]] void refuseCommandLine(std::string message, std::string fix);

/// Throws the `Refusal` that says how to use muster after DXC, if the word is one of DXC's flags.
void refuseIfFlagOfDxc(std::string_view word);

} // namespace muster::driver
