// Checks all that muster's passes rely on in a module, in time that is linear in its size: what each id may stand for,
// the types of operands and results, dominance, and structured control flow.
//
// It vouches for a module or has a doubt, and never refuses one. A doubt may be a fault, or just something rare that it
// has no rule for, such as variable pointers. The Khronos validator then decides, and says why. So every rule here may
// be stricter than SPIR-V, but a missing one can let a damaged module crash a pass.
//
// It leaves out what no pass relies on, such as capabilities, versions, memory layouts and most of Vulkan's rules.
#pragma once

#include "ir/module.hpp"

#include <optional>

namespace muster {

struct Doubt {
    Id inst = Id::None;
    const char* rule = ""; ///< The one that it doesn't meet, for tests and debugging.
};

/// What to make of instructions that there is no rule for, such as debug information and most vendors' extensions.
enum class Unknowns : uint8_t {
    Doubt,
    Trust, ///< For muster's own output, when the validator has seen them in the input.
};

/// The module must be just as the reader has made it, from one input. It may still have a cycle of calls.
std::optional<Doubt> verifyInput(const Module& module, Unknowns unknowns = Unknowns::Doubt);

} // namespace muster
