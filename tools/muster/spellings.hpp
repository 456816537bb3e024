// Turns the flags of glslc, glslang and slangc, which muster's own commands take in any mixture, into muster's own.
#pragma once

#include "tools/muster/command.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::cli {

/// The hidden flag that carries one word of `FrontEndOptions::flags`.
constexpr std::string_view frontEndFlag = "--front-end-flag";
/// The hidden flag for what holds for one input alone. Its value is such as "2 stage frag", for the third input.
constexpr std::string_view oneInputFlag = "--for-input";

// Arguments that tell `respell` what has been found out about a line with no command.
constexpr std::string_view glslcLineHint = "--written-for-glslc";
constexpr std::string_view hlslByGlslangHint = "--hlsl-by-glslang";

enum class OtherTool : uint8_t { Glslang, Slangc };

/// Whether one of the words is a flag that only that tool has, of those that `respell` knows.
bool isWrittenFor(OtherTool tool, std::span<const std::string> arguments);

/// Gives the flags in the command's own spellings, then "--" and the operands. Refuses an unknown flag.
std::vector<std::string> respell(const Command& command, std::vector<std::string> arguments);

/// The part of the help that lists the other compilers' flags.
std::string otherSpellingsHelp(const Command& command);

} // namespace muster::cli
