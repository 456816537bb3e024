// Turns what the front ends give into SPIR-V's own imports and exports, which is also how libraries are stored.
#pragma once

#include "passes/transform/link/declarations.hpp"
#include "passes/transform/link/link_input.hpp"

namespace muster {

/// The export that gives a library's private variables the initial values that are not constants.
constexpr std::string_view initializerName = "muster.initialize";

bool isImported(const Module& module, Id id);
/// Of an import or export.
std::string linkageName(const Module& module, Id id);

/// The first instruction after the function's variables.
Id startOfCode(const Module& module, Id function);

/// Makes each function that uses the import marker a declaration with Import linkage, and erases the marker.
void declareStubs(Module& module);

/// Takes the entry points from the inputs that are libraries. Those from source get their exports and initializer.
void prepareLibraries(Module& module, std::span<const LinkInput> inputs, const Declarations& declarations);

} // namespace muster
