// What a front end needs done to a stub, so that the linker finds it as it was declared.
#pragma once

#include "frontend/expansion.hpp"

#include <functional>
#include <string_view>

namespace muster::frontend {

constexpr std::string_view wrappedStubPrefix = "muster_stub_";

/// Slang inlines a function whose `inout` argument is no local variable, and makes a copy without the parameter if an
/// argument comes from a buffer or is a global texture. To prevent both, this renames the function to
/// `muster_stub_NAME`, and adds a wrapper of the old name that calls it on local copies. The unit must import muster.
void shieldFromSpecialization(Expansion& source, const SourceFunction& function);

/// Shields each function that calls `muster::imported()`. Returns whether there is one.
bool wrapSlangStubs(Expansion& source);

/// Compiles GLSL with `translate`. A library or a shader with stubs also gets its parameters' directions noted, and
/// `return muster_imported();` works for every scalar, vector and matrix, though GLSL converts an int to few of them.
Translation translateGlslWithStubs(const Request& request, const std::function<Translation(const Request&)>& translate,
                                   const Expansion::Preprocess& preprocess);

} // namespace muster::frontend
