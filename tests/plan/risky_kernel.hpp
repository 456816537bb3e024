#pragma once

#include "tests/random/generator/random_shader.hpp"

#include <string>

namespace muster::test {

/// A kernel whose indices, shifts, divisors, powers and stores are near the edge of being defined, on either side of
/// it. Only instrumented is it safe to run.
struct RiskyKernel {
    explicit RiskyKernel(uint64_t seed);

    std::string text;
    random::Shader inputs; ///< Its buffers and specialization constants alone.
};

} // namespace muster::test
