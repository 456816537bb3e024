#pragma once

#include "ir/module.hpp"

namespace muster {

/// Removes the capabilities that nothing in the module needs, and the extensions that only those needed. A device must
/// support all that a module declares, so what a removed arm or an unreached function asked for has to go. Only those
/// are candidates whose every use shows in the grammar or as a type; generate_capability_needs.py lists them.
void trimCapabilities(Module& module);

/// DXC declares a dozen capabilities in every module, such as ray queries, and leaves it to its optimizer to remove the
/// unused ones. This removes those, and no others.
void dropSpareCapabilities(Module& module);

namespace capability_needs {

enum class Kind : uint8_t {
    Opcode,
    Glsl,
    BuiltIn,
    StorageClass,
    Decoration,
    ExecutionModel,
    ExecutionMode,
    Dim,
    GroupOperation,
    Capability
};
struct Need {
    Kind kind;
    uint32_t value;
    spv::Capability capability; ///< One of those that allow it; for a capability, one that it implies.
};
struct Extension {
    spv::Capability capability;
    std::string_view name;
};

/// Sorted by kind and value.
extern const std::span<const Need> needs;
extern const std::span<const Extension> extensions;
extern const std::span<const spv::Capability> candidates;

} // namespace capability_needs
} // namespace muster
