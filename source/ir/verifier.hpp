#pragma once

#include "ir/module.hpp"

namespace muster {

/// Checks what every pass must leave true: whole lists, no use of anything erased, well-formed blocks, phis that match
/// their predecessors, and definitions that dominate their uses. Throws `std::logic_error` otherwise.
void verifyModule(const Module& module);

/// The IR as text, under its own ids. It works on IR that can't be written.
std::string dumpModule(const Module& module);

} // namespace muster
