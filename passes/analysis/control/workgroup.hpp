// What an entry point says about its workgroup, and what the user states about it.
#pragma once

#include "ir/execution_modes.hpp"
#include "passes/analysis/composites/parts.hpp"

#include <array>
#include <optional>

namespace muster::analysis {

/// Where a module declares sizes. One serves all its entry points.
struct SizeDeclarations {
    explicit SizeDeclarations(const Module& module);

    ExecutionModes modes;
    /// The `WorkgroupSize` constant, which overrides the modes. If there are several, something that gives no size.
    Id builtIn = Id::None;
};

/// In a tessellation control shader the patch is the workgroup.
struct Workgroup {
    Workgroup(const Module& module, Id entryPoint, const SizeDeclarations& declared);
    Workgroup(const Module& module, Id entryPoint) : Workgroup(module, entryPoint, SizeDeclarations(module)) {}

    /// The number of invocations; 0 if it is unknown.
    uint64_t invocations() const { return uint64_t{size[0]} * size[1] * size[2]; }

    spv::ExecutionModel model;
    bool exists;                     ///< False for stages whose invocations can't wait for each other.
    std::array<uint32_t, 3> size{};  ///< 0 where it is unknown.
    std::array<Id, 3> specialized{}; ///< The specialization constant, where one gives the size.

    // What the user states.
    uint32_t subgroupSize = 0;
    bool isOnlyOne = false;
    /// Take it that a loop from `start + id` to `end + id` doesn't wrap for some invocations only.
    bool trustsCounters = false;
};

/// The built-in that a variable is, if it is one as a whole.
std::optional<spv::BuiltIn> builtInOf(const Module& module, Id variable);

/// The axes, as bits 0 to 2, along which a function uses the workgroup's id or the global id. Along the others it does
/// the same in every workgroup, so a dispatch is taken to have only one there.
uint32_t axesInUse(const Module& module, Id function, Parts& parts);
/// The same for the local id.
uint32_t localAxesInUse(const Module& module, Id function, Parts& parts);

} // namespace muster::analysis
