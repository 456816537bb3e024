// Finds the branches that keep part of a workgroup from a barrier: those whose condition splits the workgroup, and
// from which a barrier can be reached before the invocations have reconverged.
#pragma once

#include "passes/analysis/uniformity/uniformity.hpp"
#include "passes/check/barriers/collectives.hpp"
#include "passes/check/barriers/modes.hpp"

#include <muster/muster.hpp>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace muster::analysis {

struct Fault {
    Id barrier = Id::None; ///< The nearest one at risk.
    Id branch = Id::None;
    Reconvergence::Exit way = Reconvergence::Exit::None;
    Id exit = Id::None;        ///< The return, break or continue, if the barrier isn't simply under the branch.
    bool leavesRegion = false; ///< The exit is out of a switch without cases, which stands for another kind.
    bool neverEnds = false;    ///< In place of an exit there is a loop that nobody comes out of.
    bool isInLoop = false;     ///< The barrier is missed in a later iteration of a loop around the branch.
    /// The specialization constants behind the tests that lead there, if they are booleans or integers of 32 bits.
    std::vector<Id> specConstants{};
    Id sizeConstant = Id::None; ///< The one that gives the workgroup's size along the axis of the id that is the cause.
    bool involvesSubgroups = false; ///< Those tests depend on a subgroup operation or on a built-in of subgroups.
    Explanation why{};
    /// Into `EntryPointFaults::modes`: one that the barrier, the branch, the write that races or a value depends on.
    std::optional<size_t> mode{};
    /// The terminator that is at fault, and those that split the workgroup only because it does.
    std::vector<Id> branches{};
    std::set<std::string> clauses{}; ///< Of their conditions; see identity.hpp.
};

/// Values of specialization constants, or else sizes of a subgroup.
struct Setting {
    std::vector<SpecValue> values{};
    std::vector<uint32_t> subgroupSizes{};
    std::string description{}; ///< Such as "local_size_y is 1".
};

struct EntryPointFaults {
    uint32_t barriers = 0;
    std::vector<Fault> faults{};
    std::vector<Mode> modes{};
    /// The reads of buffers and images that the shader may write. Listed only if a mode differs between workgroups.
    std::vector<Id> writtenReads{};
    Reliance reliance{};
    size_t exhaustedCases = 0; ///< The limit, if a proof by cases ended there.
    Setting safeSetting{};
};

/// An entry point, with what is known of how it is run.
struct Launch {
    Id entryPoint;
    uint32_t subgroupSize = 0;
    bool isOneWorkgroup = false;
    std::set<Id> agreedValues{};   ///< Shown to be uniform by trying each invocation.
    std::set<Id> disturbedReads{}; ///< Other workgroups may write there, in code that this copy of the module lacks.
};

class FaultSearch {
public:
    explicit FaultSearch(const Module& source) : module(source), sizes(source), collectives(source) {}

    /// `Branches` leaves out what only a report needs: the faults' clauses, and the settings behind them.
    enum class Detail : uint8_t { Branches, All };
    EntryPointFaults in(const Launch& launch, Detail detail = Detail::All) const;

private:
    const Module& module;
    SizeDeclarations sizes;
    Collectives collectives;
};

} // namespace muster::analysis
