#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace muster {

enum class Severity : uint8_t { Note, Warning, Error };

/// A place in a source file or, where `line` is 0, in a SPIR-V module.
struct Location {
    std::string file{};
    uint32_t line = 0;
    uint32_t column = 0; ///< 0 if unknown.
    std::string function{};
    uint32_t wordOffset = 0; ///< Of the instruction in its input module; 0 if unknown.
};

struct Note {
    Location location{};
    std::string message{};
};

struct Diagnostic {
    std::string rule{}; ///< Such as "divergent-barrier".
    Severity severity = Severity::Error;
    Location location{};
    std::string message{};
    std::vector<Note> notes{};
    std::string fix{};
    std::string fingerprint{}; ///< Identifies a finding's cause across edits and permutations; empty for refusals.
};

} // namespace muster
