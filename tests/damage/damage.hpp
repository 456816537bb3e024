#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace muster::test {

/// Makes a few edits with no regard for types or structure, but keeps each instruction's length right, so that most
/// results get past the reader. `words` must be a module.
std::vector<uint32_t> damageModule(std::span<const uint32_t> words, uint64_t seed);

} // namespace muster::test
