// Every rule that a diagnostic can carry. To add one, give it an enumerator here and a row in rules.cpp.
#pragma once

#include <muster/diagnostic.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace muster {

/// The numbers change between releases. Files and the public API hold a rule's name.
enum class RuleId : uint8_t {
    // What `muster check` finds
    DivergentBarrier,
    RacyExit,
    DataRace,
    OutOfBounds,
    UninitializedRead,
    HarmlessRace,
    SubgroupSize,
    Unproved,
    EndlessLoop,
    UndefinedValue,
    UnreachableCode,
    UninitializedLocal,
    DivergentDerivative,
    MissingNonUniform,
    InterfaceMismatch,
    // Runtime conditions, and what else `muster inspect` lists
    ShiftInRange,
    NonZeroDivisor,
    MultiplyInRange,
    PowDomain,
    IndexInRange,
    UniqueStoreIndex,
    SpecializationInput,
    PersistentState,
    Opaque,
    // Input that muster refuses
    CallCycle,
    UnknownCallee,
    SignatureMismatch,
    DuplicateExport,
    MissingResult,
    UnsupportedInstruction,
    StageMismatch,
    BindingClash,
    IncompatibleInputs,
    InvalidSpirv,
    Limit,
    SourceError,
    LinkError,
    NoEntryPoint,
    SourceWarning,
    FrontEndCrash,
    // Commands, files and the installation
    Usage,
    Manifest,
    Io,
    MissingLibrary,
    UnsupportedVersion,
    // `muster test`
    ScriptError,
    UnsupportedCommand,
    UnsupportedByDevice,
    NoDevice,
    Expectation,
    Compare,
    DeviceError,
    DriverCrash,
    Timeout,
    // This one stays last
    InternalError,
};

struct Rule {
    RuleId id;
    std::string_view name;
    Severity severity; ///< Unless the finding or the user's flags say otherwise.
    std::string_view summary;
    std::string_view explanation; ///< What `muster explain` prints.
};

const Rule& ruleOf(RuleId id);
inline std::string_view nameOf(RuleId id) { return ruleOf(id).name; }
std::span<const Rule> allRules();
/// Null if there is none of that name.
const Rule* findRule(std::string_view name);

/// A diagnostic with the rule's name and severity.
Diagnostic diagnose(RuleId rule, std::string message, std::string fix = {}, Location location = {});
inline bool hasRule(const Diagnostic& diagnostic, RuleId rule) { return diagnostic.rule == nameOf(rule); }

} // namespace muster
