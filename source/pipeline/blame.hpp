// When the validator rejects the output: the faults that are the inputs', and not muster's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace muster {

/// The input's own fault, if the error about the output comes from there. Vulkan's rules for an open input
/// are first checked in the output, and the validator can overlook a missing merge instruction or a computed constant.
std::optional<std::string> causeInInput(const std::string& outputError, std::span<const uint32_t> words,
                                        const std::string& path, const std::string& targetEnv);

/// A fault that an open input has however its stage tests fold. The validator stops at its first error, so such a fault
/// can hide the one that reached the output.
std::optional<std::string> faultThatNoStageExcuses(std::span<const uint32_t> words, const std::string& path,
                                                   const std::string& targetEnv);

/// Throws `Refusal` if the error about the output comes from the value that a stage gives to the input's constants.
void refuseInvalidStageValues(std::span<const uint32_t> output, const std::string& outputError,
                              std::span<const uint32_t> words, const std::string& path, const std::string& targetEnv);

/// For the validator's error about a linked module. Throws `Refusal` if it is one that valid inputs can cause together,
/// by a rule about a whole interface or module.
void refuseClashOfInputs(const std::string& error);

} // namespace muster
