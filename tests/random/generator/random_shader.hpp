// Seeded GLSL compute shaders whose results are fully defined, so that any two correct compilers agree on them.
#pragma once

#include "syntax.hpp"

#include <cstdint>
#include <vector>

namespace muster::random {

/// Dispatch one workgroup.
struct Shader {
    Syntax syntax;
    std::string targetEnv; ///< It compiles for later versions of Vulkan too.
    /// What the storage buffers at set 0, bindings 0 and up, hold before the dispatch. All of it is defined after.
    std::vector<std::vector<uint32_t>> buffers;
    std::vector<uint32_t> pushConstants;
    /// The value to dispatch with for each `SpecId`, from 0. They differ from the defaults.
    std::vector<uint32_t> specValues;
};

/// The same seed gives the same shader everywhere. The shader grows in proportion to `size`.
Shader generateShader(uint64_t seed, unsigned size = 1);

} // namespace muster::random
