#pragma once

#include <muster/diagnostic.hpp>

#include <cstdint>
#include <string>

namespace muster::oracle {

/// A random kernel, and what running it showed.
struct Observation {
    std::string glsl;
    bool diverges = false;
    bool needsNeighbour = false; ///< It diverges only when another workgroup writes.
    bool isComplete = true;      ///< False if there were too many interleavings to try all.
};

/// Kernels without races. Each invocation records the barriers that it passes, and the records are compared.
Observation observeOnLavapipe(uint64_t seed);
/// Runs that kernel with only what a witness says, and tells whether its two invocations pass different barriers. A
/// subgroup size that lavapipe lacks is run on the reference device.
bool replays(uint64_t seed, const Witness& witness);
/// Kernels whose control flow depends on flags in shared memory and in a buffer, which other workgroups may write.
Observation observeInterleavings(uint64_t seed);

} // namespace muster::oracle
