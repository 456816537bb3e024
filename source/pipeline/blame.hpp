// When the validator rejects the output, either an input or muster is at fault. Inputs are validated on the way in, but
// that can't see everything: Vulkan's rules apply to an open module only once it is closed, and the validator doesn't
// compute constants. So the one question here is whether an input is valid once it is closed and its constants are
// folded. The validator's words are passed on to the user, and never read.
#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <optional>
#include <set>
#include <span>
#include <string>

namespace muster {

/// What is wrong with an input once it is closed for each of `stages`, or nothing. Throws `Refusal` if the fault is in
/// the value that a stage gives to the input's constants.
std::optional<std::string> faultOnceClosed(std::span<const uint32_t> words, const std::string& path,
                                           const std::set<Stage>& stages, const std::string& targetEnv);

/// For inputs that are valid alone, and whose linked module is not.
[[noreturn]] void refuseClashOfInputs(Module linked, const std::string& error, const std::string& targetEnv);

} // namespace muster
