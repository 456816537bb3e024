// The specialization constants through which shaders talk to muster. docs/shader-api.md has their exact form.
#pragma once

#include "ir/module.hpp"

namespace muster {

/// The values are the SpecIds.
enum class Marker : uint32_t { Stage = 1398030663, AssumeUniform, Imported, LastReserved = 1398030699 };
constexpr bool isMarker(uint32_t specId) {
    return specId >= static_cast<uint32_t>(Marker::Stage) && specId <= static_cast<uint32_t>(Marker::LastReserved);
}

/// Throws `unsupported-version` for a reserved SpecId, with which a newer muster marks a form that this one lacks.
void refuseNewerMarkers(const Module& module);

/// Each input may declare its own.
std::vector<Id> findMarkers(const Module& module, Marker marker);

/// `roots` and the globals that are made from them, debug information aside. Each comes after those that it is made
/// from, except that pointers with a forward declaration come first.
std::vector<Id> globalsMadeFrom(const Module& module, std::span<const Id> roots);

/// The function's first instruction, debug information aside, whose type or operand is one of `ids`; or None.
Id findMention(const Module& module, Id function, const IdSet& ids);

/// Erases the debug information that describes the specialization constants among `ids`, so that no trace is left.
void forgetDescriptionsOf(Module& module, const IdSet& ids);

} // namespace muster
