// Gives a front end's errors about calls the rules and fixes that the same faults have in SPIR-V. Only what the user
// reads depends on this: the compile has failed either way.
#pragma once

#include "frontend/expansion.hpp"

#include <span>
#include <vector>

namespace muster::frontend {

constexpr const char* recursionFix = "turn the recursion into a loop, with an array as its stack if it needs one";
constexpr const char* missingResultFix = "return a value from it, or make it void";

/// glslang's errors have no numbers, so this goes by their wording.
void nameGlslCallErrors(std::vector<Diagnostic>& diagnostics);

bool hasCallCycle(std::span<const Diagnostic> diagnostics);
/// Both front ends name one function of a cycle and stop. This lists them all.
void spellOutCallCycles(const Expansion& source, std::vector<Diagnostic>& diagnostics);

} // namespace muster::frontend
