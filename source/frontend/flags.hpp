#pragma once

#include <muster/muster.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster::frontend {

/// Who acts on a flag; muster does for those that hold in every language.
enum class Tool : unsigned char { Muster, Glslang, Slang };

/// A flag that `FrontEndOptions::flags` takes.
struct FlagSpec {
    std::string_view name;   ///< If it ends in '=' or '*', the value is part of the same word.
    std::string_view values; ///< The words that follow, by name; "[stage]" may be left out.
    Tool tool;
};

std::span<const FlagSpec> knownFlags();

/// Whether `word` is a use of the flag, which is named as in `FlagSpec`.
bool isUseOf(std::string_view name, std::string_view word);

/// How many words the front-end flag at the start of `words` takes up, itself included; 0 if it isn't one.
/// Throws `Refusal` if its values are missing.
size_t flagLength(std::span<const std::string> words);

/// The flags that are meant for `tool`, each with its values. Throws `Refusal` for an unknown one.
std::vector<std::span<const std::string>> flagsFor(Tool tool, std::span<const std::string> words);

/// Of several values for one macro the last counts, as in C compilers. glslang would refuse them, and Slang take the
/// first.
std::vector<Define> lastDefines(const Options& options);

} // namespace muster::frontend
