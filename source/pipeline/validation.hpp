#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace muster {

class Module;

/// What the Khronos validator says against a module for the target, or nothing. Without a target, any Vulkan will do.
std::optional<std::string> validationError(std::span<const uint32_t> words, const std::string& targetEnv);

/// The same without the module's entry points, in the universal environment.
std::optional<std::string> validateAsLibrary(Module module);

/// The same for an input. One with open stage queries or imports is not yet valid Vulkan, so its functions and its
/// entry points are judged apart. Throws what the reader throws.
std::optional<std::string> inputValidationError(std::span<const uint32_t> words, const std::string& path,
                                                const std::string& targetEnv);

/// For an input that isn't valid: throws a refusal if its fault has a rule of its own, such as `stage-mismatch`.
void refuseKnownFaults(std::span<const uint32_t> words, const std::string& path);

} // namespace muster
