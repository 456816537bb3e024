// Turns instructions into places that a person can find.
#pragma once

#include "ir/module.hpp"

#include <muster/diagnostic.hpp>

namespace muster {

/// The source line where it is known; else the input's path, with the function and the word offset.
Location locate(const Module& module, Id inst);
/// As in the source, without glslang's parameter list; a description if it has no name. Works on erased functions.
std::string functionName(const Module& module, Id function);

} // namespace muster
