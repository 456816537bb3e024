// The variables and constants that the application or another stage addresses by a number.
#pragma once

#include "passes/transform/link/declarations.hpp"
#include "passes/transform/link/link_input.hpp"

namespace muster {

/// Makes one of the specialization constants that several inputs declare alike.
void mergeSpecConstants(Module& module);

/// The same for resources, built-ins and the types of all.
void mergeResources(Module& module, std::span<const LinkInput> inputs, const Declarations& declarations);

/// For a module whose stages are specialized. Throws `binding-clash` if an entry point uses different things, from
/// different inputs, under one number. Gives a library's variables what the stage that uses them requires.
void checkInterfaces(Module& module, std::span<const LinkInput> inputs);

} // namespace muster
