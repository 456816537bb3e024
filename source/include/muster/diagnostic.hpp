#pragma once

#include <array>
#include <cstdint>
#include <optional>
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

/// A run that muster has executed, and in which the fault shows.
struct Witness {
    struct Invocation {
        std::array<uint32_t, 3> workgroup{};
        std::array<uint32_t, 3> localId{};
        uint32_t localIndex = 0;
    };
    struct Input {
        std::string name{}; ///< Such as "count" or "gl_SubgroupSize".
        std::string value{};
    };
    struct Iteration {
        uint32_t invocation = 0; ///< Its position in `invocations`.
        Location loop{};
        uint32_t turn = 0; ///< The first is 1.
    };
    std::vector<Invocation> invocations{};
    std::string element{}; ///< Such as "tile[3].y"; empty if the fault isn't in memory.
    std::vector<Input> inputs{};
    std::vector<Iteration> iterations{};
};

/// A place where a new barrier would part two racing accesses.
struct BarrierProposal {
    enum class Place : uint8_t {
        BeforeStatement, ///< The statement that holds `location`, or the loop or branch that starts there.
        AfterStatement,
        EndOfLoopBody, ///< Of the loop that starts at `location`.
    };
    enum class Memory : uint8_t { Shared, Buffer, Image };
    Location location{};
    Place place = Place::BeforeStatement;
    Memory memory = Memory::Shared;
};

struct Diagnostic {
    std::string rule{}; ///< Such as "divergent-barrier".
    Severity severity = Severity::Error;
    Location location{};
    std::string message{};
    std::vector<Note> notes{};
    std::string fix{};
    std::string fingerprint{}; ///< Identifies a finding's cause across edits and permutations; empty for refusals.
    std::optional<Witness> witness{};
    std::vector<BarrierProposal> proposals{}; ///< The best first. One of them is enough.
    /// One for each entry point, chain of callers and cause. A baseline accepts a finding if it has them all.
    std::vector<std::string> fingerprintParts{};
    std::string fingerprintV1{};         ///< What a baseline of version 1 knows the finding by.
    std::vector<uint32_t> entryPoints{}; ///< Positions in `Result::verdicts` of those that have it; empty for all.
    bool isAllowedInSource = false;      ///< By a `muster: allow` comment.
};

} // namespace muster
