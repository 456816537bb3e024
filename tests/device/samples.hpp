// Small scripts for the tests to vary.
#pragma once

#include "device/runner.hpp"

#include <fmt/format.h>

namespace muster::test {

/// A kernel that runs `body` with `uint data[]`, which starts as 1 2 3 4. The body is on line 5, and `rest` on line 13.
inline std::string kernelScript(std::string_view body, std::string_view rest) {
    return fmt::format(R"(#!amber
SHADER compute kernel GLSL
#version 450
layout(local_size_x = 4) in; layout(binding = 0) buffer Data {{ uint data[]; }};
void main() {{ uint id = gl_LocalInvocationIndex; {} }}
END
BUFFER data DATA_TYPE uint32 DATA 1 2 3 4 END
PIPELINE compute pipeline
  ATTACH kernel
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
{}
)",
                       body, rest);
}

inline const std::string passingScript = kernelScript("data[id] *= 2;", "EXPECT data IDX 0 EQ 2 4 6 8");
inline const std::string failingScript = kernelScript("data[id] *= 2;", "EXPECT data IDX 4 EQ 4 7 8");
inline const std::string skippedScript = passingScript + "DEVICE_EXTENSION VK_MUSTER_imaginary\n";

inline const std::string endlessScript = kernelScript("while (data[3] != 0) atomicAdd(data[0], 1u);", "");

inline device::RunOptions onLavapipe() { return {.device = {.selector = "lavapipe", .validation = true}}; }

} // namespace muster::test
