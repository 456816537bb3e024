#pragma once

#include "passes/analysis/layout/layout.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/transform/instrument/failure_log.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

namespace muster::plan {

/// Finds two invocations that store to one element. Each store claims its element and barrier interval in a hash table
/// in the report buffer. A slot is two words of key and the owner, each written once by compare-and-swap, so whoever
/// matches both key words and finds another owner has met a real race, and nobody waits.
///
/// Where several variables are views of one memory, as two blocks with one binding are, their indices say nothing of
/// each other. Then a store claims its bytes.
///
/// The table is bounded, so a large dispatch is checked in part: its first workgroups, until their stores keep finding
/// their slots taken by other elements.
class StoreClaims {
public:
    static constexpr uint32_t slots = 1U << 18;
    static constexpr uint32_t slotWords = 3;

    /// Writes the set-up; call it at the start of the entry point.
    StoreClaims(CodeWriter& writer, ReportBuffer& buffer, BuiltIns& inputs, Id function,
                std::span<const Condition> conditions);

    void countBarrier();
    void claim(const Condition& condition, FailureLog& log);

private:
    /// The variables of one region that are stored to.
    struct Views {
        Id first = Id::None;
        bool areSeveral = false;
        uint32_t unit = 4; ///< Bytes are claimed in units of the narrowest scalar.
    };
    struct Element {
        Id variable;
        Id index;
        std::vector<Id> context; ///< What else tells it from others.
    };
    Views& viewsOf(Id variable);
    Element elementAt(const analysis::AccessPath& path);
    void claimBytes(const Condition& condition, const analysis::AccessPath& path, FailureLog& log);
    /// `conclude(isRace, owner)` writes what follows the contest. The owner's number is one too high.
    void claimElement(const std::function<Element()>& find, const std::function<void(Id, Id)>& conclude);
    Id mix(Id hash, Id value, uint32_t multiplier);

    CodeWriter& code;
    ReportBuffer& report;
    BuiltIns& builtIns;
    Id workgroup;
    Id barriersPassed; ///< A variable, like the next.
    Id missesLeft;
    Id entryFunction;
    Layout layout;
    std::map<uint64_t, Views> views; ///< By region.
    IdMap<uint32_t> variableNumbers;
    uint32_t variables = 0;
};

} // namespace muster::plan
