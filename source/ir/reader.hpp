#pragma once

#include "ir/module.hpp"

namespace muster {

/// Adds a SPIR-V binary to `module`. Reading several into one shares their types, constants, capabilities, extensions
/// and imports, which is the first step of linking. Safe on any words; throws `Refusal` if they are malformed.
///
/// Lines and debug scopes become origins, decorations and names become chains, and OpUndef becomes a global.
void readModule(Module& module, std::span<const uint32_t> words, Input input = {});

} // namespace muster
