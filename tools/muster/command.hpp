// A subcommand, as plain data. Each has a file of its own and a line in main.cpp.
#pragma once

#include <muster/muster.hpp>

#include <initializer_list>
#include <string_view>

namespace muster::cli {

struct Flag {
    std::string names; ///< "-o,--output"
    std::string value; ///< The value's name in the help; empty for a switch.
    std::string help;  ///< Empty hides the flag.
    /// Called for each use, in order; a switch gets "". It may call `refuseUsage`.
    std::function<void(const std::string& value)> set;
};

struct Command {
    std::string name;
    std::string summary;
    std::string examples{}; ///< Command lines, one to a line.
    Flag operands{};        ///< The arguments that aren't flags, if it takes any. `names` is such as "inputs".
    std::vector<Flag> flags{};
    bool takesFrontEndFlags = false; ///< Whether glslc's, glslang's and slangc's flags are understood.
    std::function<Status()> run{};   ///< May throw `Refusal`.
};

Command compileCommand();
Command checkCommand();
Command explainCommand();
Command inspectCommand();
Command testCommand();
Command devicesCommand();
Command reflectCommand();
Command runCommand();
Command buildCommand();
Command pluginDirCommand();
Command serverCommand();

/// Calls the setters of the command's flags. Returns false if it has printed the help instead.
bool parseArguments(const Command& command, const std::vector<std::string>& arguments);

[[noreturn]] void refuseUsage(std::string message, std::string fix);

// For setters. `flag` names the flag in the refusal of a bad value.
uint64_t parseCount(std::string_view flag, const std::string& value, uint64_t least = 0, uint64_t most = UINT32_MAX);
double parseSeconds(std::string_view flag, const std::string& value);
SpecValue parseSpecValue(std::string_view flag, const std::string& value); ///< "ID=VALUE"
size_t parseChoice(std::string_view flag, const std::string& value, std::initializer_list<std::string_view> choices);

inline auto setTo(auto& target, auto value) {
    return [&target, value](const std::string&) { target = value; };
}
inline auto storeIn(std::string& target) {
    return [&target](const std::string& value) { target = value; };
}
inline auto appendTo(std::vector<std::string>& target) {
    return [&target](const std::string& value) { target.push_back(value); };
}

} // namespace muster::cli
