#pragma once

#include "passes/transform/instrument/failure_log.hpp"

namespace muster::plan {

/// Finds two invocations that store to one element. Each store claims its element and barrier interval in a hash table
/// in the report buffer. A slot is two words of key and the owner, each written once by compare-and-swap, so whoever
/// matches both key words and finds another owner has met a real race, and nobody waits.
///
/// The table is bounded, so a large dispatch is checked in part: its first workgroups, until their stores keep finding
/// their slots taken by other elements.
class StoreClaims {
public:
    static constexpr uint32_t slots = 1U << 18;
    static constexpr uint32_t slotWords = 3;

    /// Writes the set-up; call it at the start of the entry point.
    StoreClaims(CodeWriter& writer, ReportBuffer& buffer, BuiltIns& inputs, Id function);

    void countBarrier();
    void claim(const Condition& condition, FailureLog& log);

private:
    Id mix(Id hash, Id value, uint32_t multiplier);

    CodeWriter& code;
    ReportBuffer& report;
    BuiltIns& builtIns;
    Id workgroup;
    Id barriersPassed; ///< A variable, like the next.
    Id missesLeft;
    IdMap<uint32_t> variableNumbers;
    uint32_t variables = 0;
};

} // namespace muster::plan
