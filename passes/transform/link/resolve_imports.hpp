#pragma once

#include "passes/transform/link/declarations.hpp"
#include "passes/transform/link/link_input.hpp"

namespace muster {

/// Points each use of an import that `roots` reach at the export of its name and types, and has each entry point call
/// the initializers of the libraries whose variables it uses. Returns the calls that changed, for `adaptCall`.
///
/// Throws `unknown-callee` (unless imports may stay open), `signature-mismatch` or `duplicate-export`. `roots` gets the
/// initializers that a library has to keep.
std::vector<Id> resolveImports(Module& module, const Declarations& declarations, std::vector<Id>& roots,
                               bool mayStayOpen);

/// Such as "float shade(Light, float3)".
std::string describeSignature(const Module& module, Id function);

} // namespace muster
