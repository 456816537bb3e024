#pragma once

#include "ir/module.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <muster/diagnostic.hpp>

namespace muster {

enum class Strictness : uint8_t {
    Full,
    BeforeLegalization, ///< Resources may be values, and pointers may be passed in the wrong storage class.
};

/// Whether the passes can take an input without the Khronos validator's word. The module is as the reader has made it.
/// Throws the `call-cycle` refusal.
bool isFitForPasses(const Module& input);

/// The same rules for muster's own output, in which the instructions that they don't cover are taken on trust.
bool passesOwnVerifier(std::span<const uint32_t> output);

/// The most blocks in one function. The validator's time grows with the square of that.
size_t longestFunction(const Module& module);

/// What the Khronos validator says against a module for the target, or nothing. Without a target, any Vulkan will do.
/// Throws the `limit` refusal if the module is past one of SPIR-V's limits.
std::optional<std::string> validationError(std::span<const uint32_t> words, const std::string& targetEnv,
                                           Strictness strictness = Strictness::Full);

/// The same for an input. One with open stage queries or imports is not yet valid Vulkan, so its functions and its
/// entry points are judged apart. Throws what the reader throws.
std::optional<std::string> inputValidationError(std::span<const uint32_t> words, const std::string& path,
                                                const std::string& targetEnv, Strictness strictness = Strictness::Full);

/// The source line of the instruction that the validator rejects. Just the path if there is no such line.
Location placeOfValidationError(std::span<const uint32_t> words, const std::string& path, const std::string& targetEnv,
                                Strictness strictness);

/// For an input that isn't valid: throws a refusal if its fault has a rule of its own, such as `stage-mismatch`.
void refuseKnownFaults(std::span<const uint32_t> words, const std::string& path);

} // namespace muster
