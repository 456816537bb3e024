// SPIR-V's universal limits.
#pragma once

#include <cstdint>

namespace muster {

constexpr uint32_t maxIdBound = 4'194'303;
constexpr uint32_t maxNesting = 1023;
constexpr uint32_t maxInstructionWords = 65'535;

} // namespace muster
