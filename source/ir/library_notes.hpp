// What linking has to know and SPIR-V has no way to say, such as which parameters are `inout`. A note is a
// UserTypeGOOGLE decoration, which has no meaning to any tool and survives stripping:
//
//     OpDecorate %bump UserTypeGOOGLE "muster.2 directions in inout"
//
// An id may have only one such decoration, so its notes share it, with semicolons between them.
// The number is the version of the stored form, which docs/libraries.md describes. Version 1 had no notes.
#pragma once

#include "ir/module.hpp"

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

struct LibraryNote {
    enum class Kind : uint8_t {
        Directions, ///< Of a function's parameters: "in", "out", "inout" or `unknownWord`.
        Members,    ///< A hash of the name of each member of a struct, or `unknownWord`.
        Mode,       ///< An execution mode that a function relies on, and its parameters, as numbers.
    };
    static constexpr std::array<std::string_view, 3> namesOfKinds{"directions", "members", "mode"};
    static constexpr std::string_view version = "muster.2";
    static constexpr std::string_view unknownWord = "?";
    static constexpr std::string_view extension = "SPV_GOOGLE_user_type";

    Id target = Id::None;
    Kind kind = Kind::Directions;
    std::vector<std::string> words{};

    std::string text() const {
        std::string spelt = std::string(version) + " " + std::string(namesOfKinds.at(static_cast<size_t>(kind)));
        for (const std::string& word : words) spelt += " " + word;
        return spelt;
    }
};

void addLibraryNote(Module& module, const LibraryNote& note);

/// Removes the notes from the module. Throws `unsupported-version` for one that it doesn't know.
std::vector<LibraryNote> takeLibraryNotes(Module& module);

} // namespace muster
