#pragma once

#include "ir/module.hpp"

namespace muster {

/// Gives the module's binary, with dense ids in order of first mention. Throws `Refusal` past one of SPIR-V's limits.
std::vector<uint32_t> writeModule(const Module& module);

} // namespace muster
