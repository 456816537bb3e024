// Turns the arguments that builds give to glslc, glslang and slangc into muster's own.
#pragma once

#include "tools/muster/command.hpp"

namespace muster::cli {

/// The hidden flag that carries one word of `FrontEndOptions::flags`.
constexpr std::string_view frontEndFlag = "--front-end-flag";

/// Gives the flags in the command's own spellings, then "--" and the operands. Refuses an unknown flag.
std::vector<std::string> respell(const Command& command, std::vector<std::string> arguments);

/// The part of the help that lists the other compilers' flags.
std::string otherSpellingsHelp(const Command& command);

} // namespace muster::cli
