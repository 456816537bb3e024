// What must hold at run time for an operation to be defined.
#pragma once

#include "ir/module.hpp"

#include <array>
#include <string_view>

namespace muster::plan {

enum class ConditionKind : uint8_t {
    ShiftInRange,
    NonZeroDivisor,
    MultiplyInRange,
    PowDomain,
    IndexInRange,
    UniqueStoreIndex,
    SpecializationInput,
    PersistentState,
    Opaque,
};

/// Of breaking a condition.
enum class Consequence : uint8_t { Error, UndefinedValue, Advice };

enum class Proof : uint8_t {
    Open,
    ByLiterals, ///< Such as a shift by 3.
    ByAnalysis,
};

struct ConditionRule {
    std::string_view name;
    Consequence consequence; ///< The usual one.
    std::string_view requirement;
    std::string_view fix;
};

/// By `ConditionKind`.
constexpr std::array<ConditionRule, 9> conditionRules{{
    {"shift-in-range", Consequence::UndefinedValue, "the shift is less than the operand's width",
     "mask the shift, or handle the large ones apart"},
    {"non-zero-divisor", Consequence::Error, "the divisor is not 0, nor -1 under the least integer",
     "test the divisor first, or bound it with max()"},
    {"multiply-in-range", Consequence::Advice, "the signed product doesn't overflow",
     "use a wider type, or an unsigned one if it is meant to wrap"},
    {"pow-domain", Consequence::UndefinedValue, "the base is positive, or 0 with a positive exponent",
     "bound the base with max() or abs()"},
    {"index-in-range", Consequence::Error, "the index is inside its array",
     "compare the index with the length first, or bind a larger buffer"},
    {"unique-store-index", Consequence::Error, "invocations store to different elements",
     "give each invocation its own element, let only one store, or use an atomic"},
    {"specialization-input", Consequence::Error, "the size is at least 1", "specialize the constant to 1 or more"},
    {"persistent-state", Consequence::Advice, "this memory stays the same", ""},
    {"opaque", Consequence::Advice, "this instruction is harmless", ""},
}};

constexpr const ConditionRule& ruleOf(ConditionKind kind) { return conditionRules[static_cast<size_t>(kind)]; }

struct Condition {
    static constexpr uint32_t noStep = UINT32_MAX;

    ConditionKind kind;
    Consequence consequence;
    Proof proof = Proof::Open;
    bool isCheckable = true;
    Id inst = Id::None;
    uint32_t operand = 0;   ///< The pointer or the index concerned.
    uint32_t step = noStep; ///< For an index under a pointer: which one of its `AccessPath`.
    Id constant = Id::None; ///< For `SpecializationInput`.
};

/// The array, variable, constant or unknown opcode that a condition is about; empty if it has no name.
std::string subjectOf(const Module& module, const Condition& condition);

} // namespace muster::plan
