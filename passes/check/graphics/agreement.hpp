// What quads and subgroups agree on, though a workgroup wouldn't. The uniformity analysis takes it from there.
//
// The barrier check is a proof, and takes all that it can't know as varying. These rules are warnings that people leave
// on, so an undefined value splits nothing here: it is mostly a variable that is set on every path that uses it.
#pragma once

#include "ir/execution_modes.hpp"

#include <cstdint>

namespace muster::graphics {

/// Which invocations make up a quad.
enum class QuadLayout : uint8_t {
    Pixels,       ///< 2 by 2 fragments of one primitive.
    LocalIds,     ///< 2 by 2 local invocation ids.
    LocalIndices, ///< Four consecutive local invocation indices.
};
QuadLayout quadLayoutOf(const Module& module, Id function, const ExecutionModes& modes);

/// Whether all of a subgroup get the same result from an instruction, whatever its operands are.
bool isTakenAsSameForSubgroup(const Module& module, Id value);
/// The same for a quad, which lies within a subgroup.
bool isTakenAsSameForQuad(const Module& module, Id value, QuadLayout layout);

} // namespace muster::graphics
