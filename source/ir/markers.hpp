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

} // namespace muster
