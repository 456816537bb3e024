// Optimizes across the boundary between two stages. Each side is summed up as plain data, since the other may lie in
// another module. The passes leave dead code and unused variables for the usual passes to remove.
//
//     vertex                      fragment
//     uv    = …                   reads uv
//     fog   = expensive(…)        never reads fog          dropUnreadOutputs erases the store, and unlists `fog`
//     tint  = vec3(1, 0, 0)       reads tint               adoptConstantInputs puts the constant in place of the load,
//                                                          after which `tint` is unread too
#pragma once

#include "ir/module.hpp"
#include "passes/analysis/varyings/varyings.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace muster {

struct ConstantComponent {
    std::string type; ///< As `describeType` spells it.
    uint64_t bits = 0;

    bool operator==(const ConstantComponent&) const = default;
};
using ConstantOutputs = std::map<analysis::VaryingWord, ConstantComponent>;

/// The components that get no value but one constant. Where nothing is stored they are undefined, and so may be it.
ConstantOutputs findConstantOutputs(const Module& module, Id entryPoint);
/// Replaces the loads of scalars and vectors that are wholly such. Returns whether there were any.
bool adoptConstantInputs(Module& module, Id entryPoint, const ConstantOutputs& constants);

struct InputsInUse {
    std::set<analysis::VaryingWord> declared; ///< The stage before has to declare these, read or not.
    std::set<analysis::VaryingWord> read;
};

/// Nothing if it isn't known where they lie.
std::optional<InputsInUse> findInputsInUse(const Module& module, Id entryPoint);
/// Built-ins stay, and so does what transform feedback captures. Returns whether it changed anything.
bool dropUnreadOutputs(Module& module, Id entryPoint, const InputsInUse& next);

} // namespace muster
