#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace muster::fuzz {

/// Makes a few edits that respect types and block structure, so that a valid module often stays valid.
/// Returns nothing if the words aren't a module.
std::vector<uint32_t> mutateModule(std::span<const uint32_t> words, uint64_t seed);

} // namespace muster::fuzz
